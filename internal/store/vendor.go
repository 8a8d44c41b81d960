package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// ReserveTurn books the next turn of a pace, a gap after the one before, and
// returns when it is. It books nothing if that would be after latest.
func (s *Store) ReserveTurn(ctx context.Context, pace string, now, latest Millis, gap time.Duration) (turn Millis, booked bool, err error) {
	step := Millis(gap.Milliseconds())
	// No queue is so long: a later turn was booked by a clock that was ahead.
	believable := latest + step + Millis((5 * time.Minute).Milliseconds())
	query := s.write(ctx).Raw(`INSERT INTO vendor_paces AS p (name, next_at, paused_until, pauses) VALUES (?, ?, 0, 0)
		ON CONFLICT (name) DO UPDATE SET next_at = CASE WHEN p.next_at BETWEEN ? AND ? THEN p.next_at + ? ELSE excluded.next_at END
		WHERE p.next_at <= ? OR p.next_at > ? RETURNING next_at`, pace, now+step, now, believable, step, latest, believable)
	if err = scanFields(query, "", &turn); fitness.Is(err, fitness.NotFound) {
		return 0, false, nil
	}
	return turn - step, err == nil, err
}

// Pause is a stop to all of a pace's requests.
type Pause struct {
	PausedUntil Millis
	// Pauses counts those in a row.
	Pauses int
}

// Pause returns a pace's last pause, which is zero if it never had one.
func (s *Store) Pause(ctx context.Context, pace string) (pause Pause, err error) {
	err = s.read(ctx).Raw("SELECT paused_until, pauses FROM vendor_paces WHERE name = ?", pace).Scan(&pause).Error
	return pause, err
}

// SetPause saves a pace's pause.
func (s *Store) SetPause(ctx context.Context, pace string, pause Pause) error {
	return s.write(ctx).Exec(`INSERT INTO vendor_paces (name, next_at, paused_until, pauses) VALUES (?, 0, ?, ?)
		ON CONFLICT (name) DO UPDATE SET paused_until = excluded.paused_until, pauses = excluded.pauses`, pace, pause.PausedUntil, pause.Pauses).Error
}

// VendorApp returns what an admin has set for a provider, or nil.
func (s *Store) VendorApp(ctx context.Context, provider string) (sealed []byte, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT sealed FROM vendor_apps WHERE provider = ?", provider), "", &sealed)
	if fitness.Is(err, fitness.NotFound) {
		return nil, nil
	}
	return sealed, err
}

// SetVendorApp saves what VendorApp returns.
func (s *Store) SetVendorApp(ctx context.Context, provider string, sealed []byte) error {
	return s.write(ctx).Exec(`INSERT INTO vendor_apps (provider, sealed) VALUES (?, ?)
		ON CONFLICT (provider) DO UPDATE SET sealed = excluded.sealed`, provider, sealed).Error
}
