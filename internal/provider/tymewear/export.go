package tymewear

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The largest file, as it is sent and when it is unpacked.
const (
	maxDownload = 16 << 20
	maxInflated = 64 << 20
)

var errForeignLink = fitness.Errorf(fitness.Unavailable, "Tyme Wear's download link leads away from its file host, so Musette did not follow it.")

// Export is the answer to a request for a file. At most one of File and JSON is set.
type Export struct {
	File []byte
	// JSON came in place of a file.
	JSON json.RawMessage
	// Status is that of the API's reply. A page that says "not found" counts as 404.
	Status int
}

// ExportFIT asks for an activity's FIT file, by whichever of two routes has it.
func (c *Client) ExportFIT(ctx context.Context, link provider.Link, id string) (Export, error) {
	export, err := c.Export(ctx, link, About(exportFIT, id))
	if err != nil || export.Status/100 == 2 {
		return export, err
	}
	return c.Export(ctx, link, Request{Route: getFIT, Arg: id})
}

// Export makes a request that may be answered with a file or a signed link to one.
func (c *Client) Export(ctx context.Context, link provider.Link, request Request) (Export, error) {
	reply, err := c.Call(ctx, link, request)
	export, file := Export{Status: reply.Status}, reply.Body
	switch {
	case err != nil || Refused(reply):
		return export, err
	case len(file) == 0, IsPage(reply) && (bytes.Contains(file, []byte("404")) || bytes.Contains(bytes.ToLower(file), []byte("not found"))):
		return Export{Status: http.StatusNotFound}, nil
	case IsPage(reply):
		return export, unreadable()
	case json.Valid(file):
		body := ObjectOf(file)
		address := cmp.Or(body.Text("url"), body.Text("download_url"), body.Text("file_url"))
		if address == "" {
			export.JSON = file
			return export, nil
		}
		if file, err = c.download(ctx, link, address); err != nil {
			return export, err
		}
	case strings.Contains(reply.Header.Get("Content-Type"), "json"):
		return export, unreadable()
	}
	export.File, err = inflate(file)
	return export, err
}

// download fetches a signed link, without the token, from the file host alone.
func (c *Client) download(ctx context.Context, server provider.Server, address string) ([]byte, error) {
	const redirects = 1
	target := &url.URL{}
	for range 1 + redirects {
		var err error
		if target, err = target.Parse(address); err != nil || !c.onFileHost(target) {
			return nil, errForeignLink
		}
		reply, err := server.Do(ctx, provider.Request{Method: http.MethodGet, URL: target.String(), MaxBytes: maxDownload, Unpaced: true})
		if err != nil {
			return nil, err
		}
		if address = reply.Header.Get("Location"); reply.Status/100 == 3 && address != "" {
			continue
		}
		if err = reply.Err(vendor); err == nil && (len(reply.Body) == 0 || IsPage(reply)) {
			err = unreadable()
		}
		return reply.Body, err
	}
	return nil, errForeignLink
}

func (c *Client) onFileHost(target *url.URL) bool {
	host := strings.ToLower(target.Host)
	if target.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return target.Scheme+"://"+host == c.config.FilesURL && target.User == nil && target.Fragment == ""
}

func inflate(file []byte) ([]byte, error) {
	if !bytes.HasPrefix(file, []byte{0x1f, 0x8b}) {
		return file, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(file))
	if err == nil {
		file, err = io.ReadAll(io.LimitReader(reader, maxInflated+1))
	}
	switch {
	case err != nil:
		return nil, unreadable()
	case len(file) > maxInflated:
		return nil, fitness.Errorf(fitness.TooLarge, "Tyme Wear's file is larger than %d MiB.", maxInflated>>20)
	}
	return file, nil
}
