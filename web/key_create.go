package web

import (
	"net/url"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// createKey shows the key in its own reply. A redirect would have to carry it
// in an address or a cookie.
func (s *Server) createKey(c echo.Context) error {
	if isRepeat(c) {
		return refuse(c, fitness.Errorf(fitness.Conflict,
			"This form was already used, so no key was made this time. A key is shown only once: if you did not copy it, revoke it above. Send the form again to make a new one."), s.showKeys)
	}
	newKey, err := readNewKey(posted(c), s.Now())
	if err != nil {
		return refuse(c, err, s.showKeys)
	}
	// Read first, so that nothing can fail between making the key and showing it.
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	grant, key, err := s.Accounts.CreateKey(c.Request().Context(), userOf(c), newKey)
	if err != nil {
		return refuse(c, err, s.showKeys)
	}
	markDone(c)
	view := s.keyView(c, grant, offer)
	view.Secret = key
	return s.show(c, views.KeyPage(view))
}

func readNewKey(form url.Values, now time.Time) (account.NewKey, error) {
	access, err := readAccess(form)
	newKey := account.NewKey{Name: form.Get("name"), Access: access}
	if err != nil || form.Get("expires") == "" {
		return newKey, err
	}
	days, err := strconv.ParseUint(form.Get("expires"), 10, 16)
	if err != nil {
		return newKey, fitness.FieldErrorf("expires", "Choose one of the lifetimes in the list.")
	}
	newKey.ExpiresAt = new(now.Add(time.Duration(days) * 24 * time.Hour))
	return newKey, nil
}

// readAccess reads the choice of toolsets and permissions. The single choices
// count only with the custom preset.
func readAccess(form url.Values) (account.Access, error) {
	switch form.Get("preset") {
	case views.PresetRead:
		return account.PresetRead(), nil
	case views.PresetCoach:
		return account.PresetCoach(), nil
	case views.PresetEverything:
		return account.PresetEverything(), nil
	case views.PresetCustom:
		return account.Access{
			Toolsets: asToolsets(form["toolsets"]), Write: asToolsets(form["write"]),
			Location: ticked(form, "location"), Raw: ticked(form, "raw"), Upload: ticked(form, "upload"), Compact: ticked(form, "compact"),
		}, nil
	}
	return account.Access{}, fitness.FieldErrorf("preset", "Choose what it may do.")
}

func asToolsets(names []string) (toolsets []account.Toolset) {
	for _, name := range names {
		toolsets = append(toolsets, account.Toolset(name))
	}
	return toolsets
}
