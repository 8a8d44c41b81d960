package web_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

type importReply struct {
	ID, State, Problem, Warning string
	StatusURL                   string `json:"status_url"`
	NextURL                     string `json:"next_url"`
	Percent                     int
	Counts                      map[string]int
	Files                       []fileReply
	Question                    string
}

type fileReply struct {
	Path, Verdict, Message string
	Records, Workouts      int
	ProblemCount           int `json:"problem_count"`
	Problems               []string
	Unread                 map[string]int
}

// importReplyOf refuses any other field, which could tell an upload key of a workout.
func importReplyOf(t *testing.T, page *webtest.Page) (reply importReply) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(page.Body))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&reply))
	return reply
}

func finishedImport(t *testing.T, client *webtest.Client, address string) (reply importReply) {
	t.Helper()
	eventually(t, address, func() bool {
		reply = importReplyOf(t, client.Get(address).Want(http.StatusOK))
		return reply.State == "done" || reply.State == "failed" || reply.State == "asking"
	})
	return reply
}

func uploadKey(t *testing.T, site *webtest.Site, user webtest.Person) string {
	t.Helper()
	return accounttest.Key(t, site.Accounts, user.User, account.Access{Upload: true})
}

func formOfFiles(t *testing.T, files ...webtest.File) (http.Header, []byte) {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	check(t, form.WriteField("comment", "not a file"))
	for _, file := range files {
		must(must(form.CreateFormFile("file", file.Name))(t).Write(file.Content))(t)
	}
	check(t, form.Close())
	return http.Header{"Content-Type": {form.FormDataContentType()}}, body.Bytes()
}

func TestUploadWithAKey(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	client := site.WithKey(uploadKey(t, site, user))
	ride := func(day int) []byte {
		return fittest.Workout{Start: time.Date(2024, 5, day, 8, 0, 0, 0, time.UTC), Seconds: 30}.Bytes(t)
	}
	formHeader, form := formOfFiles(t, named("form.fit", ride(4)))
	twoHeader, two := formOfFiles(t, named("first.fit", ride(5)), named("second.fit", ride(6)))
	for _, c := range []struct {
		path, query string
		header      http.Header
		body        []byte
	}{
		{"query.fit", "?name=query.fit", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, ride(1)},
		{"header.fit", "", http.Header{"Content-Disposition": {`attachment; filename="rides/header.fit"`}}, ride(2)},
		{"upload", "", nil, ride(3)},
		{"form.fit", "", formHeader, form},
		{"first.fit", "", twoHeader, two},
	} {
		page := client.Do(http.MethodPost, "/api/imports"+c.query, c.header, bytes.NewReader(c.body)).Want(http.StatusAccepted)
		receipt := importReplyOf(t, page)
		address := site.URL + "/api/imports/" + receipt.ID
		if receipt.State != "queued" || receipt.StatusURL != address || page.Header.Get("Location") != address || (receipt.Warning != "") != (c.path == "first.fit") {
			t.Errorf("%s: the receipt is %s, at %q", c.path, page.Body, page.Header.Get("Location"))
		}
		want := importReply{
			ID: receipt.ID, State: "done", Percent: 100,
			Counts: map[string]int{"imported": 1, "recovered": 0, "unchanged": 0, "skipped": 0, "failed": 0, "needs_unit": 0},
			Files:  []fileReply{{Path: c.path, Verdict: "imported", Message: "1 workout", Workouts: 1}},
		}
		if diff := cmp.Diff(want, finishedImport(t, client, address)); diff != "" {
			t.Error(diff)
		}
	}
	user.Get("/activities").Want(http.StatusOK, "5 activities")
	user.Get("/imports").Want(http.StatusOK, "sent with a key")
	if quota := must(site.Accounts.Quota(t.Context(), user.User))(t); quota.Used != 0 {
		t.Errorf("uploads spent %d calls", quota.Used)
	}
}

func TestOnlyTheSendingKeySeesAnImport(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	sender, sibling := site.WithKey(uploadKey(t, site, user)), site.WithKey(uploadKey(t, site, user))
	var files []webtest.File
	for i := range 51 {
		files = append(files, named(fmt.Sprint(i, ".fit"), []byte("no workout")))
	}
	address := sender.Do(http.MethodPost, "/api/imports", nil, bytes.NewReader(zipped(t, "", files...).Content)).Header.Get("Location")
	first := finishedImport(t, sender, address)
	if last := finishedImport(t, sender, first.NextURL); first.Counts["failed"] != 51 || len(first.Files) != 50 || len(last.Files) != 1 || last.NextURL != "" {
		t.Errorf("the pages are %+v and %+v", first, last)
	}
	unknown := sibling.Get("/api/imports/unknown").Want(http.StatusNotFound)
	for _, address := range []string{address, "/api" + upload(user, files[0]).URL.Path} {
		if page := sibling.Get(address).Want(http.StatusNotFound); page.Body != unknown.Body {
			t.Errorf("the refusal gives away that the import exists: %s", page.Body)
		}
	}
}

// sendHead starts a POST, and reads the reply without sending the rest of the body.
func sendHead(t *testing.T, site *webtest.Site, path, headers, start string) (int, string) {
	t.Helper()
	host := strings.TrimPrefix(site.URL, "http://")
	connection := must(net.Dial("tcp", host))(t)
	defer connection.Close()
	check(t, connection.SetDeadline(time.Now().Add(90*time.Second)))
	must(fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\n%s\r\n\r\n%s", path, host, headers, start))(t)
	reply, err := http.ReadResponse(bufio.NewReader(connection), nil)
	check(t, err)
	defer reply.Body.Close()
	return reply.StatusCode, string(must(io.ReadAll(reply.Body))(t))
}

func TestUploadsThatAreRefused(t *testing.T) {
	t.Parallel()
	// With this much time, a reply shows that the server did not wait for the body.
	site := webtest.StartIdle(t, smallLimits(), func(c *web.Config) { c.BodyTimeout = time.Hour })
	user := site.AddUser("athlete@example.com")
	key := uploadKey(t, site, user)
	site.WithKey(accounttest.Key(t, site.Accounts, user.User, account.PresetRead())).
		Do(http.MethodPost, "/api/imports", nil, strings.NewReader("x")).Want(http.StatusForbidden, "/keys", "--upload")

	for _, headers := range []string{
		"Content-Length: 5000000",
		"Content-Length: 65537\r\nExpect: 100-continue",
		"Content-Length: 5000000\r\nContent-Type: multipart/form-data; boundary=x",
	} {
		status, body := sendHead(t, site, "/api/imports?name=huge.zip", "Authorization: Bearer "+key+"\r\n"+headers, "")
		if status != http.StatusRequestEntityTooLarge || !strings.Contains(body, "huge.zip: it is larger than 64 KiB") {
			t.Errorf("%q got %d: %s", headers, status, body)
		}
	}
	client := site.WithKey(key)
	undeclared := io.MultiReader(bytes.NewReader(make([]byte, 64<<10+1)))
	client.Do(http.MethodPost, "/api/imports", nil, undeclared).Want(http.StatusRequestEntityTooLarge, "64 KiB")
	header, noFile := formOfFiles(t)
	client.Do(http.MethodPost, "/api/imports", header, bytes.NewReader(noFile)).Want(http.StatusBadRequest, "holds no file")
	user.Get("/imports").Want(http.StatusOK, "Nothing imported yet")
}

func TestAStalledBodyIsGivenUp(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits(), func(c *web.Config) { c.BodyTimeout = 100 * time.Millisecond })
	user := accounttest.User(t, site.Accounts, "athlete@example.com")
	key := accounttest.Key(t, site.Accounts, user, account.Access{Upload: true})
	headers := "Authorization: Bearer " + key + "\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 1000"
	for path, want := range map[string]string{"/api/imports": "broke off", pushPath: "broke off", "/signin": "could not be read"} {
		if status, body := sendHead(t, site, path, headers, `{"data":{`); status != http.StatusBadRequest || !strings.Contains(body, want) {
			t.Errorf("%s got %d: %s", path, status, body)
		}
	}
	if backlog := must(site.Store.ImportBacklog(t.Context(), user.ID))(t); backlog.Imports != 0 {
		t.Errorf("a part of the upload was kept: %+v", backlog)
	}
}

type deadlineCounter struct {
	*httptest.ResponseRecorder
	deadlines int
}

func (d *deadlineCounter) SetReadDeadline(time.Time) error {
	d.deadlines++
	return nil
}

func TestOnlyUploadsGetMoreTimeAsTheyArrive(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	key := uploadKey(t, site, site.AddUser("athlete@example.com"))
	deadlines := func(method, path string, pieces, size int) int {
		var body []io.Reader
		for range pieces {
			body = append(body, bytes.NewReader(make([]byte, size)))
		}
		request := httptest.NewRequestWithContext(t.Context(), method, site.URL+path, io.MultiReader(body...))
		request.ContentLength = int64(pieces * size)
		request.Header.Set("Authorization", "Bearer "+key)
		counter := &deadlineCounter{ResponseRecorder: httptest.NewRecorder()}
		site.ServeHTTP(counter, request)
		return counter.deadlines
	}
	got := map[string]int{
		"upload":  deadlines(http.MethodPost, "/api/imports", 5, 20<<10),
		"trickle": deadlines(http.MethodPost, "/api/imports", 5, 1),
		"other":   deadlines(http.MethodPost, "/mcp", 5, 20<<10),
		"no body": deadlines(http.MethodGet, "/signin", 0, 0),
	}
	if diff := cmp.Diff(map[string]int{"upload": 6, "trickle": 1, "other": 1, "no body": 0}, got); diff != "" {
		t.Error(diff)
	}
}
