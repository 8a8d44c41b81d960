package gymtimer

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	// MaxPhotoBytes is what fits in a tool call of 1 MiB as base64.
	MaxPhotoBytes = 700_000
	// maxPhotoSide keeps a small file from unfolding to more than a watch can show.
	maxPhotoSide = 4096
)

// Photo is a picture that the app can show.
type Photo struct{ content []byte }

// NewPhoto checks by its content that a file is a JPEG, PNG or HEIC picture.
func NewPhoto(content []byte) (*Photo, error) {
	if len(content) > MaxPhotoBytes {
		return nil, fitness.Errorf(fitness.TooLarge, "The photo has %d bytes, and %d is the most. Scale it down.", len(content), MaxPhotoBytes)
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		size, err = png.DecodeConfig(bytes.NewReader(content))
	}
	if err != nil {
		size = heicSize(content)
	}
	switch {
	case size.Width == 0 || size.Height == 0:
		return nil, fitness.Errorf(fitness.Invalid, "The photo is not a JPEG, PNG or HEIC picture.")
	case max(size.Width, size.Height) > maxPhotoSide:
		return nil, fitness.Errorf(fitness.TooLarge, "The photo is over %d pixels wide or high. Scale it down.", maxPhotoSide)
	}
	return &Photo{content}, nil
}

// heicSize gives the largest size that a HEIC file declares, or zero for any other file.
func heicSize(content []byte) (size image.Config) {
	if len(content) < 12 || !slices.Contains([]string{"ftypheic", "ftypheix", "ftypmif1"}, string(content[4:12])) {
		return size
	}
	number := func(b []byte) int { return int(b[0])<<24 | int(b[1])<<16 | int(b[2])<<8 | int(b[3]) }
	// Each box of this kind has 20 bytes: its length and name, flags, a width and a height.
	for _, box := range bytes.Split(content, []byte("\x00\x00\x00\x14ispe"))[1:] {
		if len(box) >= 12 {
			size.Width, size.Height = max(size.Width, number(box[4:])), max(size.Height, number(box[8:]))
		}
	}
	return size
}

type uploadToken struct {
	Type  string `json:"recordType"`
	Field string `json:"fieldName"`
	Name  string `json:"recordName"`
}

// attachPhoto uploads a batch's photo, which changes no record, and puts its
// receipt into the operation that does.
func (d database) attachPhoto(ctx context.Context, b *Batch) error {
	if b.photo == nil {
		return nil
	}
	const field = prefix + photoField + assetSuffix
	request := struct {
		Zone   zoneID        `json:"zoneID"`
		Tokens []uploadToken `json:"tokens"`
	}{coreDataZone(), []uploadToken{{prefix + string(exerciseEntity), field, b.photoOf}}}
	var offer struct{ Tokens []struct{ URL string } }
	if err := d.call(ctx, "private/assets/upload", request, &offer); err != nil {
		return err
	}
	if len(offer.Tokens) != 1 {
		return unreadable()
	}
	if address := d.parse(offer.Tokens[0].URL); address == nil || !strings.HasSuffix("."+address.Hostname(), "."+d.config.AssetDomain) {
		return provider.Failf(provider.Outage, "iCloud wants the photo sent to a host that is not Apple's, so it was not sent.")
	}
	reply, err := d.server.Do(ctx, provider.Request{
		Method: http.MethodPost, URL: offer.Tokens[0].URL, Body: b.photo.content, Header: http.Header{"Content-Type": {"application/octet-stream"}}, Unpaced: true,
	})
	if err != nil {
		return err
	}
	if err := complaintOf(reply).err(reply.RetryAfter()); err != nil {
		return err
	}
	var receipt struct{ SingleFile json.RawMessage }
	if err := reply.JSON(vendor, &receipt); err != nil {
		return err
	}
	if !bytes.HasPrefix(receipt.SingleFile, []byte("{")) {
		return unreadable()
	}
	for _, op := range slices.Concat(b.creates, b.updates) {
		if op.name == b.photoOf {
			op.fields[field] = wireValue{receipt.SingleFile, "ASSETID"}
		}
	}
	return nil
}
