package research_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/research"
	"github.com/musette/musette/internal/safehttp/safehttptest"
)

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) }
}

func typed(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func TestAPageIsReducedToWhatAReaderSees(t *testing.T) {
	web := safehttptest.New(t)
	web.Handle("https://example.com/old", redirect("/new#part"))
	web.Handle("https://example.com/new", typed("text/html; charset=iso-8859-1", "<title>Shin\n pain</title><nav>Menu</nav><p>Outside<main><h1>Caf\xe9</h1>"+
		`<script>one()</script><p>Rest &amp; <b>ice</b>&#x200B;&#xE0041;.<span style="Display: none">two</span><!-- three --><p hidden>four</p>`+
		`<table><tr><td>Week 1<td>Walk</table></main>`))
	page, err := research.Read(t.Context(), web.Client(), "https://example.com/old")
	want := research.Page{Warning: research.Warning, URL: "https://example.com/new", Title: "Shin pain", Text: "Café\nRest & ice.\nWeek 1 Walk"}
	if err != nil || page != want {
		t.Errorf("%+v %v", page, err)
	}
}

func TestALongPageKeepsItsOpeningAndItsTopic(t *testing.T) {
	web := safehttptest.New(t)
	filler := "<p>" + strings.Repeat("History of the word. ", 10)
	web.Serve("https://example.com/", "<html><p>"+strings.Repeat("Opening. ", 10)+strings.Repeat(filler, 100)+"<p>Treatment is rest.")
	page, err := research.Read(t.Context(), web.Client(), "https://example.com/", "treatment")
	if err != nil || !page.Shortened || len(page.Text) > research.MaxText || !strings.HasPrefix(page.Text, "Opening.") || !strings.HasSuffix(page.Text, "Treatment is rest.") {
		t.Errorf("%+v %v", page, err)
	}
}

func TestRefusals(t *testing.T) {
	web := safehttptest.New(t)
	web.Point("inner.example.com", "10.0.0.7")
	web.Serve("https://inner.example.com/", "inside")
	web.Handle("https://example.com/inward", redirect("https://inner.example.com/"))
	web.Handle("https://example.com/plain", redirect("http://example.com/"))
	web.Handle("https://example.com/port", redirect("https://example.com:8443/"))
	web.Handle("https://example.com/loop", redirect("/loop"))
	web.Handle("https://example.com/pdf", typed("application/pdf", "%PDF"))
	web.Handle("https://example.com/empty", typed("text/html", ""))
	web.Serve("https://example.com/large", strings.Repeat("a", 3<<20+1))
	for address, code := range map[string]fitness.Code{
		"http://example.com/": fitness.Invalid, "example.com": fitness.Invalid, "https://me:secret@example.com/": fitness.Invalid,
		"https://example.com/?" + strings.Repeat("a", research.MaxAddress): fitness.Invalid,
		"https://example.com/plain":                                        fitness.Invalid, "https://example.com/port": fitness.Invalid,
		"https://inner.example.com/": fitness.Unavailable, "https://example.com/inward": fitness.Unavailable,
		"https://example.com/loop": fitness.Unavailable, "https://example.com/missing": fitness.Unavailable,
		"https://example.com/pdf": fitness.NoData, "https://example.com/empty": fitness.NoData, "https://example.com/large": fitness.TooLarge,
	} {
		if _, err := research.Read(t.Context(), web.Client(), address); !fitness.Is(err, code) {
			t.Errorf("%s: %v", address, err)
		}
	}
	if dialed := slices.Compact(web.Dialed()); !slices.Equal(dialed, []string{safehttptest.PublicAddress + ":443"}) {
		t.Errorf("dialed %v", dialed)
	}
}
