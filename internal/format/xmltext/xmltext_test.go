package xmltext_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/xmltext"
)

func TestRoot(t *testing.T) {
	for head, want := range map[string]string{
		"<gpx>": "gpx",
		"\xef\xbb\xbf \n<?xml version='1.0'?><!-- <kml> --><g:GPX a='1'>": "gpx",
		"<!DOCTYPE gpx [<!ENTITY a 'b'>]>\n<gpx/>":                        "gpx",
		"<?xml version='1.0'?>\n<gpx creator='cut short":                  "gpx",
		"\xff\xfe<\x00g\x00p\x00x\x00>\x00":                               "gpx",
		"<html><gpx>":                                                     "html",
		"name,notes\nrun,<gpx>":                                           "",
		"":                                                                "",
	} {
		if got := xmltext.Root([]byte(head)); got != want {
			t.Errorf("Root(%q) = %q, want %q", head, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for inside, want := range map[string]string{
		"  plain\n":                         "plain",
		"R&D, Q&notes &amp; &#233;&#x41;":   "R&D, Q&notes & éA",
		"<![CDATA[a &amp; <b>]]> c":         "a &amp; <b> c",
		"I <3 hills":                        "I <3 hills",
		"pulse<Z2 all day":                  "pulse<Z2 all day",
		"one<br>two <b>three</b><!-- x -->": "one\ntwo three",
		"cafe\u0301":                        "café",
		"&secret;":                          "&secret;",
	} {
		r := xmltext.NewReader([]byte(`<!DOCTYPE a [<!ENTITY secret "expanded">]><title>` + inside + "</title><next/>"))
		var got []string
		for range r.Children() {
			got = append(got, r.Text())
		}
		if len(got) != 2 || got[0] != want || r.Damage() != nil {
			t.Errorf("%q: got %q, %v; want %q", inside, got, r.Damage(), want)
		}
	}
}

func TestDamageCostsOnlyWhatItTouches(t *testing.T) {
	for name, c := range map[string]struct{ document, want, damage string }{
		"sound":           {"<r><p><a> 1 </a><b><Value>2</Value></b><c/></p></r>", "[a=1 b=2]", "<nil>"},
		"split value":     {"<r><p><a>1<!-- -->2<![CDATA[3]]></a></p></r>", "[a=123]", "<nil>"},
		"unclosed record": {"<r><p><a>1</a>\n<p><a>2</a></p></r>", "[a=1][a=2]", "line 2: <p> is never closed"},
		"wrong end tag":   {"<r><p><a>1</b></a><c>3</c></p></r>", "[c=3]", "line 1: </b> closes nothing"},
		"cut in a value":  {"<r><p><a>1</a>\n\n<b>14", "[a=1]", "line 3: the file ends inside <b>"},
		"cut in a tag":    {"<r><p><a>1</a></p><p x='", "[a=1]", "line 1: the file ends inside <r>"},
		"endless nesting": {"<r><p>" + strings.Repeat("<a>", 100_000), "[]", "line 1: <a> is nested too deeply"},
	} {
		r := xmltext.NewReader([]byte(c.document), "p")
		got := ""
		for range r.Children() {
			for range r.Children() {
				var leaves []string
				for leaf, value := range r.Leaves() {
					leaves = append(leaves, leaf.Name+"="+value)
				}
				got += fmt.Sprint(leaves)
			}
		}
		if got != c.want || fmt.Sprint(r.Damage()) != c.damage {
			t.Errorf("%s: got %s, %v; want %s, %s", name, got, r.Damage(), c.want, c.damage)
		}
	}
}

func TestNumber(t *testing.T) {
	for text, want := range map[string]float64{"1.5": 1.5, " -1,5\n": -1.5, "2E3": 2000} {
		if got := xmltext.Number(text); got != want {
			t.Errorf("Number(%q) = %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"", "NaN", "Infinity", "1e999", "0x1p4", "1,234.5", "1,2,3", "12 bpm"} {
		if got := xmltext.Number(text); !math.IsNaN(got) {
			t.Errorf("Number(%q) = %v, want NaN", text, got)
		}
	}
}

func TestTime(t *testing.T) {
	for text, want := range map[string]string{
		"2025-03-04T07:00:05Z":      "2025-03-04T07:00:05Z",
		"2025-03-04T07:00:05":       "2025-03-04T07:00:05Z",
		"2025-03-04t07:00:05,25z":   "2025-03-04T07:00:05.25Z",
		"2025-3-4 7:00:5 UTC":       "2025-03-04T07:00:05Z",
		"2025-03-04T07:00Z":         "2025-03-04T07:00:00Z",
		"2025-03-04T07:00:05+0530":  "2025-03-04T07:00:05+05:30",
		"2025-03-04 07:00:05.5 -08": "2025-03-04T07:00:05.5-08:00",
		"2025-02-30T07:00:05Z":      "",
		"2025-03-04T07:00:05+23:00": "",
		"2025-03-04T07:00:05 PST":   "",
		"2025-03-04":                "",
		"03/04/2025 07:00:05":       "",
	} {
		got := ""
		if at, ok := xmltext.Time(text); ok {
			got = at.Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("Time(%q) = %q, want %q", text, got, want)
		}
	}
}
