package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

const (
	importsPerPage = 25
	filesPerPage   = 50
)

// pageNumber reads ?page=, which counts from 1. Nonsense is the first page.
func pageNumber(c echo.Context) int {
	number, err := strconv.ParseUint(c.QueryParam("page"), 10, 24)
	if err != nil {
		return 1
	}
	return max(int(number), 1)
}

func (s *Server) importsPage(c echo.Context) error {
	return s.showImports(c, http.StatusOK, views.Sent{})
}

func (s *Server) showImports(c echo.Context, status int, sent views.Sent) error {
	ctx, number := c.Request().Context(), pageNumber(c)
	imports, err := s.Ingest.Imports(ctx, userOf(c).ID, (number-1)*importsPerPage, importsPerPage+1)
	if err != nil {
		return err
	}
	page := views.Imports{
		Limits: s.Ingest.Limits(), Endpoint: s.baseURL(c) + importAPIPath, Sent: sent,
		Page: views.NumberedPage{Number: number, More: len(imports) > importsPerPage},
	}
	for _, entry := range imports[:min(len(imports), importsPerPage)] {
		summary, err := s.summarizeImport(ctx, entry)
		if err != nil {
			return err
		}
		page.Imports = append(page.Imports, summary)
	}
	return s.render(c, status, views.ImportsPage(page))
}

func (s *Server) summarizeImport(ctx context.Context, entry ingest.Import) (views.ImportSummary, error) {
	summary := views.ImportSummary{Import: entry}
	if !entry.Finished() || entry.Verdicts.Files() != 1 {
		return summary, nil
	}
	files, err := s.Ingest.Files(ctx, entry, 0, 1)
	if len(files) > 0 {
		summary.Only = &files[0]
	}
	return summary, err
}

// filesOf reads the page of an import's verdicts that the address asks for.
func (s *Server) filesOf(c echo.Context, entry ingest.Import) ([]ingest.File, views.NumberedPage, error) {
	number := pageNumber(c)
	files, err := s.Ingest.Files(c.Request().Context(), entry, (number-1)*filesPerPage, filesPerPage+1)
	return files[:min(len(files), filesPerPage)], views.NumberedPage{Number: number, More: len(files) > filesPerPage}, err
}

// totalsOf adds up all of an import's files, once it has ended.
func (s *Server) totalsOf(ctx context.Context, entry ingest.Import) (totals views.ImportTotals, err error) {
	const atOnce = 10_000
	for offset := 0; entry.Finished() && offset < entry.Verdicts.Files(); offset += atOnce {
		files, err := s.Ingest.Files(ctx, entry, offset, atOnce)
		if err != nil {
			return totals, err
		}
		for _, file := range files {
			totals.Add(file)
		}
	}
	return totals, nil
}

func (s *Server) importPage(c echo.Context) error {
	ctx := c.Request().Context()
	entry, err := s.Ingest.Import(ctx, userOf(c).ID, c.Param("id"))
	if err != nil {
		return err
	}
	files, place, err := s.filesOf(c, entry)
	if err != nil {
		return err
	}
	page := views.ImportDetail{Page: place}
	if page.ImportSummary, err = s.summarizeImport(ctx, entry); err != nil {
		return err
	}
	if page.Totals, err = s.totalsOf(ctx, entry); err != nil {
		return err
	}
	for _, file := range files {
		row := views.ImportedFile{File: file}
		// Until the import ends, its workouts may not be merged into the history.
		if entry.Finished() && file.StartsAt != nil {
			if activity, err := s.History.Nearest(ctx, ownerOf(c), *file.StartsAt); err == nil {
				row.Activity = &activity
			} else if !fitness.Is(err, fitness.NotFound) {
				return err
			}
		}
		page.Files = append(page.Files, row)
	}
	return s.show(c, views.ImportPage(page))
}
