package cloudkitsim

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	uploadLifetime = 15 * time.Minute
	maxAssetBytes  = 15 << 20
)

// upload is an address for one asset, and then its content.
type upload struct {
	account *Account
	host    string
	ends    time.Time
	content []byte
}

func (u *upload) checksum() string {
	sum := sha256.Sum256(u.content)
	return base64.StdEncoding.EncodeToString(sum[:21])
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	return io.ReadAll(http.MaxBytesReader(w, r.Body, maxAssetBytes))
}

func (*zone) offerUploads(c call) (object, *refusal) {
	_, port, _ := net.SplitHostPort(c.host)
	base, err := url.Parse(cmp.Or(c.sim.settings.AssetURL, "http://"+net.JoinHostPort(AssetDomain, port)))
	if err != nil {
		return nil, &refusal{http.StatusInternalServerError, "INTERNAL_ERROR", "AssetURL is no address"}
	}
	tokens := []object{}
	for _, asked := range c.Tokens {
		if asked.RecordType != "CD_Exercise" || asked.FieldName != "CD_customPhotoData_ckAsset" {
			return nil, c.sim.reject("%s of %s takes no asset", asked.FieldName, asked.RecordType)
		}
		id := fmt.Sprint(canarySignature, c.sim.next())
		c.sim.uploads[id] = &upload{account: c.account, host: base.Host, ends: c.sim.now().Add(uploadLifetime)}
		tokens = append(tokens, object{"recordName": asked.RecordName, "fieldName": asked.FieldName, "url": base.JoinPath("upload", id).String()})
	}
	return object{"tokens": tokens}, nil
}

func (s *Simulator) receiveAsset(w http.ResponseWriter, r *http.Request) {
	content, err := readBody(w, r)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch u := s.uploads[r.PathValue("id")]; {
	case u == nil || !s.now().Before(u.ends):
		w.WriteHeader(http.StatusGone)
	case r.Host != u.host:
		w.WriteHeader(http.StatusMisdirectedRequest)
	case r.URL.Query().Has("ckWebAuthToken") || len(content) == 0 && err == nil:
		send(w, http.StatusBadRequest, s.reject("an upload is the bytes alone").object())
	case err != nil || u.account.full:
		send(w, http.StatusRequestEntityTooLarge, (&refusal{code: "QUOTA_EXCEEDED", reason: "no room"}).object())
	default:
		u.content = content
		send(w, http.StatusOK, object{"singleFile": object{
			"fileChecksum": u.checksum(), "size": len(content), "receipt": r.PathValue("id"), "wrappingKey": canarySignature, "referenceChecksum": u.checksum(),
		}})
	}
}

// asset is an ASSETID value: as it is written with a Receipt, or as it is read
// with a DownloadURL.
type asset struct {
	FileChecksum      string `json:"fileChecksum"`
	Size              int    `json:"size"`
	Receipt           string `json:"receipt,omitempty"`
	WrappingKey       string `json:"wrappingKey,omitempty"`
	ReferenceChecksum string `json:"referenceChecksum,omitempty"`
	DownloadURL       string `json:"downloadURL,omitempty"`
}

func (u *upload) value() value {
	return valueOf(asset{FileChecksum: u.checksum(), Size: len(u.content), DownloadURL: "https://assets.invalid/${f}?s=" + canarySignature})
}

// redeem turns the receipt of an upload into the value that reads give.
func (s *Simulator) redeem(v value, account *Account) (value, error) {
	var sent asset
	err := json.Unmarshal(v.Value, &sent)
	u := s.uploads[sent.Receipt]
	if err != nil || u == nil || u.account != account || u.content == nil ||
		sent != (asset{u.checksum(), len(u.content), sent.Receipt, canarySignature, u.checksum(), ""}) {
		return v, errors.New("is not what an upload returned")
	}
	return u.value(), nil
}

// Photo returns the bytes that a client uploaded for an exercise, or nil.
func (a *Account) Photo(recordName string) []byte {
	a.sim.mu.Lock()
	defer a.sim.mu.Unlock()
	if v := a.zones[production].current(recordName); v != nil {
		for _, u := range a.sim.uploads {
			if string(u.value().Value) == string(v.fields["CD_customPhotoData_ckAsset"].Value) {
				return u.content
			}
		}
	}
	return nil
}
