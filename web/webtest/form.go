package webtest

import (
	"bytes"
	"errors"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// Form is a form of a page, holding what a browser would send.
type Form struct {
	Values url.Values

	page    *Page
	element *goquery.Selection
	files   map[string][]File
}

// File is an attachment.
type File struct {
	Name    string
	Content []byte
}

// Form finds the first form that matches a selector, such as "main form", or,
// given a path, the form that is sent there.
func (p *Page) Form(selector string) *Form {
	p.client.t.Helper()
	if strings.HasPrefix(selector, "/") {
		selector = `form[action="` + selector + `"]`
	}
	element := p.Find(selector).First()
	if !element.Is("form") {
		p.client.t.Fatalf("%s (status %d) has no %s: %s", p.URL.Path, p.Status, selector, p.TextOf("main"))
	}
	form := &Form{Values: url.Values{}, page: p, element: element, files: map[string][]File{}}
	for _, control := range form.controls().EachIter() {
		name := control.AttrOr("name", "")
		switch {
		case control.Is("textarea"):
			form.Values.Add(name, control.Text())
		case control.Is("select"):
			chosen := control.Find("option[selected]").AddSelection(control.Find("option")).First()
			form.Values.Add(name, chosen.AttrOr("value", chosen.Text()))
		case control.Is("[type=checkbox], [type=radio]"):
			if control.Is("[checked]") {
				form.Values.Add(name, control.AttrOr("value", "on"))
			}
		case !control.Is("button, [type=file]"):
			form.Values.Add(name, control.AttrOr("value", ""))
		}
	}
	return form
}

func (f *Form) controls() *goquery.Selection { return f.element.Find("[name]:not([disabled])") }

// Set replaces a control's values; with none, it unticks a checkbox. The form
// must have such a control, and offer the values if it offers a choice.
func (f *Form) Set(name string, values ...string) *Form {
	t := f.page.client.t
	t.Helper()
	controls := f.named(name)
	choices := controls.Filter("[type=checkbox], [type=radio], button").AddSelection(controls.Find("option"))
	for _, value := range values {
		offered := choices.FilterFunction(func(_ int, s *goquery.Selection) bool { return s.AttrOr("value", "on") == value })
		if choices.Length() > 0 && offered.Length() == 0 {
			t.Fatalf("%s: %q does not offer %q", f.page.URL.Path, name, value)
		}
	}
	f.Values.Del(name)
	for _, value := range values {
		f.Values.Add(name, value)
	}
	return f
}

// Attach adds files to a file input.
func (f *Form) Attach(name string, files ...File) *Form {
	f.page.client.t.Helper()
	f.named(name)
	f.files[name] = append(f.files[name], files...)
	return f
}

func (f *Form) named(name string) *goquery.Selection {
	f.page.client.t.Helper()
	controls := f.controls().Filter(`[name="` + name + `"]`)
	if controls.Length() == 0 {
		f.page.client.t.Fatalf("%s: the form has no control %q", f.page.URL.Path, name)
	}
	return controls
}

// Submit sends the form. Calling it again is what reloading the reply does.
func (f *Form) Submit() *Page {
	client := f.page.client
	client.t.Helper()
	action := f.page.resolve(f.element.AttrOr("action", ""))
	switch {
	case !strings.EqualFold(f.element.AttrOr("method", ""), http.MethodPost):
		path, _, _ := strings.Cut(action, "?")
		return client.Get(path + "?" + f.Values.Encode())
	case f.element.AttrOr("enctype", "") != "multipart/form-data":
		return client.Post(action, f.Values)
	}
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	if err := errors.Join(f.writeParts(writer), writer.Close()); err != nil {
		client.t.Fatal(err)
	}
	return client.Do(http.MethodPost, action, http.Header{"Content-Type": {writer.FormDataContentType()}}, &body)
}

// writeParts keeps the order of the controls in the page, as a browser does.
func (f *Form) writeParts(writer *multipart.Writer) error {
	written := map[string]bool{}
	for _, control := range f.controls().EachIter() {
		name := control.AttrOr("name", "")
		if written[name] {
			continue
		}
		written[name] = true
		for _, value := range f.Values[name] {
			if err := writer.WriteField(name, value); err != nil {
				return err
			}
		}
		for _, file := range f.files[name] {
			part, err := writer.CreateFormFile(name, file.Name)
			if err == nil {
				_, err = part.Write(file.Content)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
