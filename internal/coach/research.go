package coach

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/research"
)

// PagesPerHour bounds, for each athlete, what agents can fetch and so what they can send out in addresses.
const PagesPerHour = 20

// Research reads a public page; see research.Read. It is Forbidden when turned off.
func (s *Service) Research(ctx context.Context, who Actor, address string, topics ...string) (research.Page, error) {
	if outside, err := s.Outside(ctx); err != nil || !outside.Research {
		return research.Page{}, cmp.Or(err, turnedOff("the fetching of web pages"))
	}
	if err := research.Check(address); err != nil {
		return research.Page{}, err
	}
	count, end, err := s.config.DB.RaiseUserCounter(ctx, who.User, fmt.Sprint("research ", who.User), s.config.Now().UTC(), time.Hour)
	if err != nil {
		return research.Page{}, err
	}
	if count > PagesPerHour {
		return research.Page{}, fitness.Errorf(fitness.RateLimited, "%d pages have been fetched within the hour. Try again after %s.", PagesPerHour, end.In(who.Zone).Format("15:04"))
	}
	return research.Read(ctx, s.config.Outward.Web, address, topics...)
}
