package cloudkitsim_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
)

// vector is [12,8,8] as another writer archived it.
const vector = "YnBsaXN0MDDUAQIDBAUGBwpYJHZlcnNpb25ZJGFyY2hpdmVyVCR0b3BYJG9iamVjdHMSAAGGoF8QD05TS2V5ZWRBcmNoaXZlctEICVRyb290gAGlCwwUFRZVJG51bGzSDQ4PE1pOUy5vYmplY3RzViRjbGFzc6MQERKAAoADgAOABBAMEAjSFxgZGlokY2xhc3NuYW1lWCRjbGFzc2VzV05TQXJyYXmiGRtYTlNPYmplY3QIERokKTI3SUxRU1lfZG92enx+gIKEhouWn6eqAAAAAAAAAQEAAAAAAAAAHAAAAAAAAAAAAAAAAAAAALM="

const zone = `"zoneID":{"zoneName":"com.apple.coredata.cloudkit.zone"}`

type apple struct {
	*testing.T
	sim     *cloudkitsim.Simulator
	account *cloudkitsim.Account
	url     string
	token   string
	elapsed atomic.Int64
}

type reply struct {
	status                                           int
	ServerErrorCode, RedirectURL, ContinuationMarker string
	RetryAfter                                       float64
	Records                                          []struct{ RecordName, RecordChangeTag, ServerErrorCode string }
}

func newApple(t *testing.T) *apple {
	t.Parallel()
	a := &apple{T: t}
	a.sim = cloudkitsim.New(func() time.Time { return time.Unix(1_800_000_000, a.elapsed.Load()) })
	server := httptest.NewServer(a.sim)
	t.Cleanup(server.Close)
	a.url, a.account = server.URL, a.sim.Account("athlete@example.com")
	a.account.Save(
		cloudkitsim.Exercise{ID: "dip", Name: "Dip"},
		cloudkitsim.Template{ID: "push", Name: "Push", Slots: []cloudkitsim.Slot{{ExerciseID: "dip", Sets: 3, Reps: 8, RestSeconds: 60}}},
		cloudkitsim.Session{ID: "monday", Start: time.Unix(1_799_000_000, 0)},
	)
	a.take(a.account.SignIn(true))
	return a
}

func (a *apple) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *apple) take(address string) {
	_, escaped, _ := strings.Cut(address, "ckWebAuthToken=")
	token, err := url.PathUnescape(escaped)
	a.must(err)
	a.token = token
}

func (a *apple) post(endpoint, body string) (r reply) {
	a.Helper()
	query := url.Values{"ckAPIToken": {cloudkitsim.APIToken}, "ckWebAuthToken": {a.token}}
	response, err := http.Post(a.url+"/database/1/"+cloudkitsim.Container+"/production/private/"+endpoint+"?"+query.Encode(), "application/json", strings.NewReader("{"+zone+","+body+"}"))
	a.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	a.must(err)
	a.must(json.Unmarshal(content, &r))
	if !strings.Contains(string(content), "47.918273") {
		a.Errorf("no canary in %s", content)
	}
	if next := response.Header.Get("X-Apple-CloudKit-Web-Auth-Token"); next != "" {
		a.token = next
	}
	r.status = response.StatusCode
	return r
}

func (a *apple) exercises() reply {
	return a.post("records/query", `"query":{"recordType":"CD_Exercise","filterBy":[{"fieldName":"CD_entityName","comparator":"EQUALS","fieldValue":{"value":"Exercise","type":"STRING"}}]}`)
}

func (a *apple) modify(operations ...string) reply {
	return a.post("records/modify", `"atomic":true,"operations":[`+strings.Join(operations, ",")+`]`)
}

func force(name, fields string) string {
	return `{"operationType":"forceUpdate","record":{"recordName":"` + name + `","fields":{` + fields + `}}}`
}

func blob(field string, data []byte) string {
	return `"` + field + `":{"type":"BYTES","value":"` + base64.StdEncoding.EncodeToString(data) + `"}`
}

func TestRefusesWhatBreaksTheApp(t *testing.T) {
	a := newApple(t)
	for why, operation := range map[string]string{
		"not a keyed archive":       force("push/0", blob("CD_targetRepsPerSet", []byte("[12,8,8]"))),
		"one of other items":        force("push/0", blob("CD_targetRepsPerSet", cloudkitsim.Archive([]string{"a", "b", "c"}))),
		"one number for each set":   force("push/0", blob("CD_targetRepsPerSet", cloudkitsim.Archive([]int{1}))),
		"outside its enum":          force("dip", blob("CD_muscleGroups", []byte(`["core"]`))),
		"not a JSON list":           force("dip", blob("CD_equipment", cloudkitsim.Archive([]string{"band"}))),
		"CD_category is unknown or": force("dip", blob("CD_category", []byte("compound"))),
		"CD_moveReceipt is unknown": force("dip", blob("CD_moveReceipt", []byte("x"))),
		"CD_colour is unknown":      force("dip", `"CD_colour":{"type":"STRING","value":"red"}`),
		"not the recordName":        force("push/0", `"CD_exercise":{"type":"STRING","value":"`+cloudkitsim.ID("dip")+`"}`),
		"is no TIMESTAMP":           force("dip", `"CD_createdDate":{"type":"TIMESTAMP","value":1772438400000.5}`),
		"needs the type STRING":     force("dip", `"CD_name":{"value":"Ring dip"}`),
		"needs the type DOUBLE":     force("push/0", `"CD_targetWeight":{"type":"INT64","value":20}`),
		"CD_name is required":       force("dip", `"CD_name":{"type":"STRING","value":null}`),
		"in upper case":             force("push/0", `"CD_supersetID":{"type":"STRING","value":"`+strings.ToLower(cloudkitsim.ID("x"))+`"}`),
		"not what an upload":        force("dip", `"CD_customPhotoData_ckAsset":{"type":"ASSETID","value":{"downloadURL":"x","size":1}}`),
		"the app's alone":           force("monday", `"CD_notes":{"type":"STRING","value":"x"}`),
		"needs a recordChangeTag":   `{"operationType":"delete","record":{"recordName":"dip"}}`,
		"is required":               `{"operationType":"create","record":{"recordType":"CD_Exercise","fields":{}}}`,
	} {
		got := a.modify(operation)
		rejections := append([]string{""}, a.sim.Rejections()...)
		if last := rejections[len(rejections)-1]; got.Records[0].ServerErrorCode != "BAD_REQUEST" || !strings.Contains(last, why) {
			t.Errorf("%s: got %+v, %q", why, got, last)
		}
	}
	if got := a.modify(strings.Split(strings.Repeat(force("dip", "")+"\n", 200)+force("dip", ""), "\n")...); got.status != http.StatusBadRequest {
		t.Errorf("201 operations: %+v", got)
	}
}

func TestReadsArchivesOfAnotherWriter(t *testing.T) {
	a := newApple(t)
	a.modify(force("push/0", `"CD_targetRepsPerSet":{"type":"BYTES","value":"`+vector+`"}`))
	if diff := cmp.Diff([]int{12, 8, 8}, a.account.Records("WorkoutExercise")[0].Fields["targetRepsPerSet"]); diff != "" {
		t.Error(diff, a.sim.Rejections())
	}
}

func TestBatchesAreAtomicAndQueriesTrail(t *testing.T) {
	a := newApple(t)
	old := a.exercises().Records[0].RecordChangeTag
	rename := fmt.Sprintf(`{"operationType":"update","record":{"recordName":"dip","recordChangeTag":%q,"fields":{"CD_name":{"type":"STRING","value":"Ring dip"}}}}`, old)
	got := a.modify(rename, `{"operationType":"delete","record":{"recordName":"push","recordChangeTag":"stale"}}`)
	if got.Records[0].ServerErrorCode != "ATOMIC_ERROR" || got.Records[1].ServerErrorCode != "CONFLICT" || a.account.Records("Exercise")[0].Fields["name"] != "Dip" {
		t.Fatalf("got %+v", got)
	}
	tag := a.modify(rename).Records[0].RecordChangeTag
	if a.exercises().Records[0].RecordChangeTag != old || a.post("records/lookup", `"records":[{"recordName":"dip"}]`).Records[0].RecordChangeTag != tag {
		t.Error("a query must trail the write, and a lookup must not")
	}
	if a.elapsed.Add(int64(3 * time.Second)); a.exercises().Records[0].RecordChangeTag != tag {
		t.Error("the index never caught up")
	}
}

func TestSignInRotationExpiryAndThrottling(t *testing.T) {
	a := newApple(t)
	used := a.token
	a.exercises()
	a.token = used
	refused := a.exercises()
	if refused.status != http.StatusMisdirectedRequest || refused.RedirectURL == "" {
		t.Fatalf("a used token: %+v", refused)
	}
	// The browser ends at a page that does not exist, with the token in its address.
	response, err := http.PostForm(refused.RedirectURL, url.Values{"apple_id": {"athlete@example.com"}})
	a.must(err)
	response.Body.Close()
	a.take(response.Request.URL.String())

	a.sim.Configure(func(s *cloudkitsim.Settings) { s.RequestsPerMinute = 2 })
	if first, second := a.exercises(), a.exercises(); len(first.Records) != 1 || second.ServerErrorCode != "THROTTLED" || second.RetryAfter != 60 {
		t.Errorf("got %+v, then %+v", first, second)
	}
	if a.elapsed.Add(int64(30 * time.Minute)); a.exercises().status != http.StatusMisdirectedRequest {
		t.Error(`without "Keep me signed in" a token must last half an hour`)
	}
}
