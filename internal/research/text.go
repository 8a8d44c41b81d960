package research

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/musette/musette/internal/fitness"
)

const (
	// maxPassage keeps one passage from filling the text.
	maxPassage = 900
	// opening is how many passages of prose are kept whatever they are about.
	opening = 2
	// proseBytes tells a sentence from a heading or a link.
	proseBytes = 80

	unread = " head script style noscript template svg math iframe object nav header footer aside button select dialog "
	inline = " a abbr b bdi cite code em font i mark q s small span strong sub sup time u "
)

// reduce returns a page's title and its passages, without what a reader would not see or read.
func reduce(contentType string, body []byte) (title string, passages []string, err error) {
	kind, _, _ := mime.ParseMediaType(cmp.Or(contentType, http.DetectContentType(body)))
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	switch {
	case err != nil:
	case kind == "text/plain":
		text, _ := io.ReadAll(decoded) // from memory
		passages = strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n\n")
	case kind == "text/html" || kind == "application/xhtml+xml":
		if root, err := html.Parse(decoded); err == nil {
			title, passages = readTree(root)
		}
	}
	for i := range passages {
		passages[i] = visible(passages[i])
	}
	if passages = slices.DeleteFunc(passages, func(p string) bool { return p == "" }); len(passages) == 0 {
		return "", nil, fitness.Errorf(fitness.NoData, "The page has no text to read: it is not HTML or plain text, or needs scripts. Try another.")
	}
	return fitness.CleanLine(visible(title), 150), passages, nil
}

// visible drops the characters that show as nothing, in which text can be hidden.
func visible(text string) string {
	return fitness.CleanLine(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Co, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text), len(text)+1)
}

func readTree(root *html.Node) (title string, passages []string) {
	body := root
	for node := range root.Descendants() {
		switch {
		case node.Type != html.ElementNode:
		case node.Data == "title" && title == "" && node.FirstChild != nil:
			title = node.FirstChild.Data
		case node.Data == "main" && body == root:
			body = node
		}
	}
	var text strings.Builder
	writeText(&text, body)
	return title, strings.Split(text.String(), "\n")
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
	}
	name, edge := " "+node.Data+" ", "\n"
	switch {
	case node.Type != html.ElementNode || strings.Contains(inline, name):
		edge = ""
	case node.Data == "td" || node.Data == "th":
		edge = " "
	}
	if node.Type == html.ElementNode && (strings.Contains(unread, name) || slices.ContainsFunc(node.Attr, hides)) {
		return
	}
	text.WriteString(edge)
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
	text.WriteString(edge)
}

func hides(a html.Attribute) bool {
	value := strings.ToLower(strings.ReplaceAll(a.Val, " ", ""))
	return a.Key == "hidden" || a.Key == "aria-hidden" && value == "true" || a.Key == "role" && value == "navigation" ||
		a.Key == "style" && (strings.Contains(value, "display:none") || strings.Contains(value, "visibility:hidden"))
}

// choose joins the passages that fit in MaxText, in the page's order.
func choose(passages, topics []string) (text string, shortened bool) {
	if text = strings.Join(passages, "\n"); len(text) <= MaxText {
		return text, false
	}
	scores, order, prose := make([]int, len(passages)), make([]int, len(passages)), 0
	for i, passage := range passages {
		order[i], passages[i] = i, fitness.CleanLine(passage, maxPassage)
		lower := strings.ToLower(passages[i])
		for _, topic := range topics {
			if strings.Contains(lower, topic) {
				scores[i] += 2
			}
		}
		if len(passage) >= proseBytes {
			if scores[i]++; prose < opening {
				scores[i] += 1000
			}
			prose++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return scores[b] - scores[a] })
	room := MaxText
	for _, i := range order {
		if len(passages[i]) < room {
			room -= len(passages[i]) + 1
		} else {
			passages[i] = ""
		}
	}
	return strings.Join(slices.DeleteFunc(passages, func(p string) bool { return p == "" }), "\n"), true
}
