package tymewearsim

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

const (
	canaryID        = 7351904
	canaryUUID      = "c0ffee77"
	canarySession   = "canarysession"
	canarySecret    = "canarysecret"
	canaryEmail     = "canarymail@example.org"
	canaryFirstName = "Canaryfirst"
	canaryLastName  = "Canarylast"
	canaryBirthday  = "1987 Nov 23"
	canaryBirthISO  = "1987-11-23"
	canarySerial    = "CANARYSERIAL"
	canarySignature = "canarysignature"
	canaryLink      = "https://canaryfiles.example.org/report?X-Amz-Signature=" + canarySignature
	canaryDetail    = "canaryerror for " + canaryEmail
	canaryLat       = 47.376913
	canaryLon       = 8.541729
)

// Canaries lists parts of the private values in the replies, none of which may
// reach an agent or a log: tokens, an e-mail address, names, a birth date, a
// serial number, account ids, signed links and the text of errors.
func Canaries() []string {
	return []string{
		strconv.Itoa(canaryID), canaryUUID, canarySession, canarySecret, "canarymail", canaryFirstName, canaryLastName,
		canaryBirthday, canaryBirthISO, canarySerial, canarySignature, "canaryfiles", "canaryerror",
	}
}

// CanaryCoordinates lists parts of the coordinates in the replies.
func CanaryCoordinates() []string { return []string{"47.3769", "8.5417"} }

type object = map[string]any

// plant adds the canaries to an object, under keys that it does not have.
func plant(into object) object {
	for key, value := range (object{
		"access_token": canarySecret, "apiKey": canarySecret, "email": canaryEmail,
		"first_name": canaryFirstName, "lastName": canaryLastName, "birthday": canaryBirthday, "date_of_birth": canaryBirthISO,
		"serial_number": canarySerial, "pod_id": canarySerial, "user": canaryID, "athleteId": strconv.Itoa(canaryID),
		"owner":     object{"id": canaryID, "uuid": canaryUUID + "-0000-4000-8000-000000000000", "name": canaryFirstName + " " + canaryLastName},
		"report":    canaryLink,
		"support":   "Write to " + canaryEmail + " or open " + canaryLink,
		"start_lat": canaryLat, "startLongitude": canaryLon, "gps": [][]float64{{canaryLat, canaryLon}},
	}) {
		if _, taken := into[key]; !taken {
			into[key] = value
		}
	}
	return into
}

func (s *Simulator) plant(into object) {
	if !s.variants.Plain {
		plant(into)
	}
}

// call is one request, served under the simulator's lock.
type call struct {
	*Simulator
	w     http.ResponseWriter
	r     *http.Request
	user  *user
	token string
}

// read decodes the request's JSON, or refuses it.
func (c call) read(into any) bool {
	if c.r.Header.Get("Content-Type") != "application/json" {
		c.refuse(http.StatusUnsupportedMediaType)
		return false
	}
	decoder := json.NewDecoder(c.r.Body)
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil {
		c.refuse(http.StatusBadRequest)
		return false
	}
	return true
}

func (c call) send(body any) { c.sendStatus(http.StatusOK, body) }

func (c call) sendStatus(status int, body any) {
	switch body := body.(type) {
	case object:
		c.plant(body)
	case []object:
		// Rows of samples would grow twentyfold if each had them.
		for _, item := range body[:min(len(body), 5)] {
			c.plant(item)
		}
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(body)
}

func (c call) sendFile(contentType string, content []byte) {
	c.w.Header().Set("Content-Type", contentType)
	_, _ = c.w.Write(content)
}

func (c call) sendPage(status int) {
	c.w.Header().Set("Content-Type", "text/html")
	c.w.WriteHeader(status)
	_, _ = io.WriteString(c.w, "<!DOCTYPE html><title>404 Not Found</title><p>"+canaryDetail)
}

func (c call) refuse(status int) {
	if c.variants.HTMLErrors && (status == http.StatusForbidden || status == http.StatusNotFound) {
		c.sendPage(status)
		return
	}
	c.sendStatus(status, object{"detail": canaryDetail})
}

// orNull is nil for a value that is unset.
func orNull(value float64) any {
	if value == 0 {
		return nil
	}
	return value
}
