package web

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// csrfPeekBytes is how far into a multipart body the token must come.
const csrfPeekBytes = 4 << 10

// checkCSRF lets a change through only when the browser says that it comes
// from this site and it carries the session's token: in the X-CSRF-Token
// header, in a form field, or in the first part of a multipart body, which is
// left for the handler to stream.
func (s *Server) checkCSRF(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if request.Method == http.MethodGet || request.Method == http.MethodHead {
			return next(c)
		}
		if s.origins.Check(request) != nil {
			return fitness.Errorf(fitness.Forbidden, "That request came from another site, so nothing was changed.")
		}
		token, err := sentCSRFToken(request)
		if err != nil {
			return err
		}
		if !sameToken(token, sessionOf(c).get(csrfValue)) {
			return fitness.Errorf(fitness.Forbidden, "That form is out of date, so nothing was changed. Go back, reload the page and try again. Musette needs cookies to be allowed.")
		}
		return next(c)
	}
}

func sentCSRFToken(request *http.Request) (string, error) {
	mediaType, params, _ := mime.ParseMediaType(request.Header.Get(echo.HeaderContentType))
	// ParseForm reads the body only if it is a URL-encoded form.
	if err := request.ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return "", err
		}
		return "", fitness.Errorf(fitness.Invalid, "That form could not be read. Go back, reload the page and try again.")
	}
	if token := request.Header.Get(echo.HeaderXCSRFToken); token != "" {
		return token, nil
	}
	if mediaType == echo.MIMEMultipartForm {
		return peekCSRFToken(request, params["boundary"]), nil
	}
	return request.PostForm.Get(views.CSRFField), nil
}

// peekCSRFToken reads the first part and puts back what it has read.
func peekCSRFToken(request *http.Request, boundary string) string {
	var head bytes.Buffer
	body := request.Body
	request.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&head, body), body}

	part, err := multipart.NewReader(io.TeeReader(io.LimitReader(body, csrfPeekBytes), &head), boundary).NextPart()
	if err != nil || part.FormName() != views.CSRFField {
		return ""
	}
	token, _ := io.ReadAll(part)
	return string(token)
}

func sameToken(sent, want string) bool {
	return want != "" && subtle.ConstantTimeCompare([]byte(sent), []byte(want)) == 1
}
