package tymewearsim_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

// The other tests prove that no canary leaks, which means nothing unless they are there.
func TestRepliesHoldCanariesAndRefuseWhatTheVendorDoes(t *testing.T) {
	id := tymewearsim.ActivityID(1)
	start := time.Date(2025, 3, 1, 10, 0, 0, 0, time.FixedZone("CET", 3600))
	sim := tymewearsim.New(func() time.Time { return start }, tymewearsim.Account{
		Email: "a@example.com", Password: "p", Activities: []tymewearsim.Activity{{ID: id, Start: start, Seconds: 60}},
	})
	var all string
	ask := func(method, path, authorization, body string) *httptest.ResponseRecorder {
		request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header = http.Header{"X-Source": {"v2"}, "Content-Type": {"application/json"}, "Authorization": {authorization}}
		sim.ServeHTTP(reply, request)
		all += reply.Body.String()
		return reply
	}
	var session struct{ Token string }
	if err := json.NewDecoder(ask("POST", "/api/session/signin/", "", `{"username":"a@example.com","password":"p"}`).Body).Decode(&session); err != nil {
		t.Fatal(err)
	}
	token, activity := "Token "+session.Token, "/v2/api/activities/"+id+"/"
	for _, tc := range []struct {
		path, authorization string
		want                int
	}{
		{activity, token, 200},
		{activity, "Bearer " + session.Token, 401},
		{"/v2/api/profile", token, 404},
		{activity + "processed-data/", token, 404},
		{activity + "strap-files/", token, 403},
		{"/v2/api/activities-cursor/?user=1", token, 403},
		{"/api/users/1/pinned-activity/", token, 404},
	} {
		if got := ask("GET", tc.path, tc.authorization, "").Code; got != tc.want {
			t.Errorf("%s: status %d, want %d", tc.path, got, tc.want)
		}
	}
	for _, want := range append(tymewearsim.Canaries(), append(tymewearsim.CanaryCoordinates(), `"2025-03-01T10:00:00Z"`, "1740819600")...) {
		if !strings.Contains(all, want) {
			t.Errorf("no reply has %s", want)
		}
	}
	sim.SetVariants(tymewearsim.Variants{HeavyPoints: 30000})
	if size := ask("GET", activity, token, "").Body.Len(); size < 4<<20 || size > 11<<20 {
		t.Errorf("a heavy detail has %d bytes", size)
	}
}
