package web_test

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/web/webtest"
)

func wantTimes(t *testing.T, user webtest.Person, want ...string) {
	t.Helper()
	var got []string
	for _, link := range activityLinks(user) {
		got = append(got, totalsOf(user.Get(link))["Time"])
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the activities last %v, want %v", got, want)
	}
}

func wantFieldError(t *testing.T, page *webtest.Page, field string) {
	t.Helper()
	if page.Want(http.StatusBadRequest).FieldError(field) == "" {
		t.Errorf("no error beside %s: %s", field, page.TextOf("main"))
	}
	wantCount(t, page, "[role=alert]", 1)
}

func TestRenamingAndCorrectingTheSport(t *testing.T) {
	t.Parallel()
	user := athleteWith(t, fittest.Workout{Name: "From the file", Speed: 4, Seconds: 60}.Bytes(t))
	link := activityLinks(user)[0]
	edit := user.Get(link).Follow("Edit")
	wantText(t, edit.Form(link+"/name").Set("name", "Évry & back").Submit().WantPath(link), "h1", "Évry & back")
	edit.Form(link+"/sport").Set("sport", "running").Submit().WantPath(link).Want(http.StatusOK, "sport is saved", "4:10 /km")

	tooLong := strings.Repeat("x", 201)
	refused := edit.Form(link+"/name").Set("name", tooLong).Submit()
	wantFieldError(t, refused, "name")
	if refused.Form(link+"/name").Values.Get("name") != tooLong || refused.Form(link+"/sport").Values.Get("sport") != "running" {
		t.Error("the page lost what was typed, or the saved sport")
	}
	wantFieldError(t, user.Post(link+"/sport", url.Values{"csrf": {user.CSRFToken()}, "sport": {"chess"}}), "sport")
	wantText(t, edit.Form(link+"/name").Set("name", "").Submit(), "h1", "From the file")
}

func TestSplittingAndJoining(t *testing.T) {
	t.Parallel()
	user := athleteWith(t, fittest.Workout{Speed: 10, Laps: 4}.Bytes(t))
	link := activityLinks(user)[0]
	edit := user.Get(link+"/edit").Want(http.StatusOK, "No other activity is within 12 hours")
	for _, at := range []string{"", "90", "0:75", "-1:00", "1:00:00", "0:00:00", "1:2:3:4", "99999999999:00"} {
		wantFieldError(t, edit.Form("form:has([name=at])").Set("at", at).Submit(), "at")
	}
	wantFieldError(t, user.Post(link+"/split", url.Values{"csrf": {user.CSRFToken()}, "lap": {"0:01"}}), "lap")
	edit.Form("form:has([name=at])").Set("at", "0:01:30").Submit().Want(http.StatusOK, "split in two")
	wantTimes(t, user, "1:30", "8:30")

	halves := activityLinks(user)
	join := user.Get(halves[0] + "/edit").Form(halves[0] + "/join")
	wantFieldError(t, join.Submit(), "other")
	joined := join.Set("other", path.Base(halves[1])).Submit().Want(http.StatusOK, "now one")
	wantTimes(t, user, "10:00")
	for _, half := range halves {
		user.Get(half).WantPath(joined.URL.Path)
	}

	joined.Follow("Edit").Form("form:has([name=lap])").Set("lap", "7:30").Submit().Want(http.StatusOK, "split in two")
	wantTimes(t, user, "7:30", "2:30")
}

func TestTakingOutARecording(t *testing.T) {
	t.Parallel()
	user := athleteWith(t,
		fittest.Workout{Power: 200, Seconds: 120}.Bytes(t),
		tcxtest.Activity{Sport: "Biking", Start: may(4, 8, 0), Seconds: 120, HeartRate: 140, Device: "Wrist watch"}.Bytes())
	link := activityLinks(user)[0]
	page := user.Get(link)
	wantText(t, page, "#sources li:nth-child(1)", "Supplied: totals, power.")
	wantText(t, page, "#sources li:nth-child(2)", "Wrist watch (TCX)", "Supplied: heart rate.")

	edit := page.Follow("Edit")
	wantFieldError(t, edit.Form(link+"/separate").Submit(), "recording")
	watch := edit.Find(`label:contains("Wrist watch") input`).AttrOr("value", "")
	edit.Form(link+"/separate").Set("recording", watch).Submit().Want(http.StatusOK, "taken out")
	wantTimes(t, user, "2:00", "2:00")
	for _, link := range activityLinks(user) {
		wantCount(t, user.Get(link), "#sources li", 1)
	}
}

func TestDeletingAnActivity(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, ride := site.AddUser("athlete@example.com"), named("ride.fit", fittest.Workout{Seconds: 60}.Bytes(t))
	imported := settled(t, upload(user, ride))
	link := activityLinks(user)[0]
	question := user.Get(link+"/edit").Follow("Delete this activity").Want(http.StatusOK, "uploading that again brings it back")
	wantTimes(t, user, "1:00")
	question.Form("main form").Submit().WantPath("/activities").Want(http.StatusOK, "is deleted", "No activities yet")
	user.Get(link).Want(http.StatusNotFound)
	wantCount(t, user.Get(imported.URL.Path).Want(http.StatusOK), "#verdicts a", 0)

	settled(t, upload(user, ride))
	wantTimes(t, user, "1:00")
}

// The walk over all routes names the owner's activity in the address. Here the
// address is the stranger's own, and the form names the owner's data.
func TestEditsReachNoOtherUsersData(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stranger := webtest.Person{User: must(w.site.Accounts.UserByEmail(t.Context(), "stranger@example.com"))(t), Client: w.stranger.client}
	addWorkouts(t, w.site, stranger, fittest.Workout{Seconds: 60}.Bytes(t), tcxtest.Activity{Sport: "Biking", Start: may(4, 8, 0), Seconds: 60, HeartRate: 99}.Bytes())
	link, before := activityLinks(stranger)[0], w.dump(t, everyone)

	stranger.Get(link+"/edit").Want(http.StatusOK, "No other activity").WantNone(w.markers...)
	form := url.Values{"csrf": {w.stranger.csrf}, "other": {w.ids["neighbour"]}, "recording": {w.ids["recording"]}}
	stranger.Post(link+"/join", form).Want(http.StatusNotFound).WantNone(w.markers...)
	stranger.Post(link+"/separate", form).Want(http.StatusBadRequest, "not part of this activity").WantNone(w.markers...)
	if diff := cmp.Diff(before, w.dump(t, everyone)); diff != "" {
		t.Errorf("the database changed:\n%s", diff)
	}
}
