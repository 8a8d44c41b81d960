package web

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// sourceChoices gives the sources that each kind of data has, and the saved preferences.
func (s *Server) sourceChoices(c echo.Context) (choices []views.SourceChoice, saved url.Values, err error) {
	coverage, err := s.History.Coverage(c.Request().Context(), ownerOf(c))
	if err != nil {
		return nil, nil, err
	}
	preferred, err := s.History.Preferences(c.Request().Context(), ownerOf(c))
	saved = url.Values{}
	for _, kind := range fitness.Kinds() {
		// A preference outlives its source's data, and must stay in sight.
		sources := []string{preferred[kind]}
		for _, track := range coverage.Tracks {
			if track.Kind == kind {
				sources = append(sources, track.Source)
			}
		}
		slices.Sort(sources)
		sources = slices.DeleteFunc(slices.Compact(sources), func(source string) bool { return source == "" })
		// Every ECG is kept, so there is nothing to prefer.
		if len(sources) > 0 && kind != fitness.KindECG {
			choices = append(choices, views.SourceChoice{Kind: kind, Sources: sources})
			saved.Set(string(kind), preferred[kind])
		}
	}
	return choices, saved, err
}

func (s *Server) preferSources(c echo.Context) error {
	choices, _, err := s.sourceChoices(c)
	if err != nil {
		return err
	}
	form := posted(c)
	choices = slices.DeleteFunc(choices, func(choice views.SourceChoice) bool { return !form.Has(string(choice.Kind)) })
	for _, choice := range choices {
		if source := form.Get(string(choice.Kind)); source != "" && !slices.Contains(choice.Sources, source) {
			return refuse(c, fitness.Errorf(fitness.Invalid, "Choose each source from its list."), func(c echo.Context, form views.Form) error {
				return s.showSettings(c, views.Settings{Preferences: savedPreferences(userOf(c)), Sources: form})
			})
		}
	}
	for _, choice := range choices {
		if err := s.Ingest.Prefer(c.Request().Context(), userOf(c).ID, choice.Kind, form.Get(string(choice.Kind))); err != nil {
			return err
		}
	}
	return done(c, "/settings", "Your preferred sources are saved, and your history follows them.")
}
