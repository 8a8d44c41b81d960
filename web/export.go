package web

import (
	"cmp"
	"mime"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) exportRoutes(to gates) {
	to.member.GET("/settings/export", s.exportPage)
	to.member.POST("/settings/export", s.ownerOnly(s.exportData))
}

func (s *Server) exportPage(c echo.Context) error { return s.showExport(c, views.Form{}) }

func (s *Server) showExport(c echo.Context, form views.Form) error {
	return s.showForm(c, form, views.ExportPage(form))
}

func (s *Server) exportData(c echo.Context) error {
	ctx, user := c.Request().Context(), userOf(c)
	if err := s.Accounts.NoteByCommand(ctx, user, account.Exported); err != nil {
		return err
	}
	file := attachment{c.Response(), s.Exports.FileName(user), cmp.Or(s.BodyTimeout, time.Minute)}
	err := s.Exports.Write(ctx, user, file)
	switch {
	case err == nil:
		return nil
	case !c.Response().Committed:
		return refuse(c, err, s.showExport)
	case ctx.Err() == nil:
		s.Log.Error("an export broke off", "user", user.ID, "error", err)
	}
	// Ending the reply in the usual way would tell the browser that the file is whole.
	panic(http.ErrAbortHandler)
}

// attachment sends a ZIP archive of unknown length. Until its first byte, the
// reply can still be a page.
type attachment struct {
	response *echo.Response
	name     string
	// stall is how long the browser may take for one write.
	stall time.Duration
}

func (a attachment) Write(p []byte) (int, error) {
	if !a.response.Committed {
		header := a.response.Header()
		header.Set(echo.HeaderContentType, "application/zip")
		header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
		// Else nginx spools it to its disk.
		header.Set("X-Accel-Buffering", "no")
	}
	// It fails only on a connection that is closed, or on a writer without one.
	_ = http.NewResponseController(a.response).SetWriteDeadline(time.Now().Add(a.stall))
	return a.response.Write(p)
}
