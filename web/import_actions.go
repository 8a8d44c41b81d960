package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

func (s *Server) nameWeightUnit(c echo.Context) error {
	if err := s.Ingest.NameWeightUnit(c.Request().Context(), userOf(c).ID, c.Param("id"), ingest.WeightUnit(posted(c).Get("weight_unit"))); err != nil {
		return err
	}
	return redirect(c, views.ImportURL(c.Param("id")))
}

func (s *Server) confirmUndoImport(c echo.Context) error {
	entry, err := s.Ingest.Import(c.Request().Context(), userOf(c).ID, c.Param("id"))
	if err != nil {
		return err
	}
	if !entry.CanUndo() {
		return redirect(c, views.ImportURL(entry.ID))
	}
	return s.show(c, views.ConfirmPage(views.UndoQuestion(entry)))
}

func (s *Server) undoImport(c echo.Context) error {
	if err := s.Ingest.Undo(c.Request().Context(), userOf(c).ID, c.Param("id")); err != nil {
		return err
	}
	return redirect(c, views.ImportURL(c.Param("id")))
}
