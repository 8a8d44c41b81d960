package coach

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// carrier takes one kind of record through its type. It strips what only an
// approval can give, and with check refuses what the coach would not have written.
type carrier func(record store.CoachRecord, check bool) (store.CoachRecord, error)

// carriers has the kinds that an export holds. The others are credentials,
// approvals, state of a Garmin account, or made again when they are needed.
func carriers() map[string]carrier {
	return map[string]carrier{
		string(Profiles):      carryOne(nil, shaped[Profile]),
		string(methodology):   carryOne(nil, shaped[Methodology]),
		string(safety):        carryOne(func(s *Safety) { *s, _ = defaultSafety().towards(*s) }, shaped[Safety]),
		string(variations):    carryOne(nil, func(v *map[string]string) error { return want(*v != nil, "record") }),
		string(locations):     carryOne(func(l *Location) { l.Point = l.Point.Rounded() }, func(l *Location) error { return want(l.Point.Valid(), "point") }),
		string(LiftBaselines): carry(nil, shaped[LiftBaseline]),
		string(CheckIns):      carry(nil, shaped[CheckIn]),
		string(excuses):       carry[excuse](nil, nil),
		string(liftLogs):      carry(nil, func(l *liftLog) error { return want(len(l.Performances) > 0, "performances") }),
		string(ownExercises):  carry(nil, func(e *ownExercise) error { return want(e.Own && e.Category != "" && len(e.Primary) > 0, "record") }),
		string(Races):         carry(nil, func(r *Race) error { return cmp.Or(numbered(r.ID, "r"), shaped(r)) }),
		string(Responses):     carry(nil, func(r *Response) error { return cmp.Or(numbered(r.ID, "s"), shaped(r)) }),
		string(programs): carry(nil, func(p *Program) error {
			return cmp.Or(numbered(p.ID, "g"), want(len(p.Weeks) > 0, "weeks"), shaped(p))
		}),
		string(planDays): carry(func(d *PlanDay) { d.Waivers = nil }, func(d *PlanDay) error {
			entry := PlanEntry{Planned: d.Sessions, Notes: d.Notes}
			err := shaped(&entry)
			d.Sessions, d.Notes = entry.Planned, entry.Notes
			text, _ := json.Marshal(d.Sessions)
			return cmp.Or(err, want(len(text) <= maxDayBytes, "planned"))
		}),
		string(injuries): carry(nil, func(i *Injury) error {
			return cmp.Or(numbered(i.ID, "i"), want(i.Severity.rank() >= 0, "severity"), want(i.Status.rank() >= 0, "status"),
				want(i.Location != "", "location"), want(slices.Contains(workout.Regions(), i.Region), "body_region"))
		}),
		string(decisions): carry(nil, func(d *Decision) error {
			return cmp.Or(numbered(d.ID, "d"), among(d.Status, DecisionActive, DecisionNeedsReview, DecisionCompleted, DecisionSuperseded, DecisionCancelled))
		}),
		string(Proposals): carry(func(p *Proposal) { p.Approval = "" }, func(p *Proposal) (err error) {
			if p.Change != nil {
				err = shaped(p.Change)
			}
			return cmp.Or(err, numbered(p.ID, "p"), among(p.Status, ProposalPending, ProposalApproved, ProposalRejected))
		}),
		string(Blocks): carry(nil, func(b *Block) error {
			return cmp.Or(want(b.Phase.UsualWeeks() > 0, "phase"), want(b.End >= b.Start-1, "end_date"), want(b.Hours >= 0 && b.Hours <= 50, "weekly_volume_target_hrs"))
		}),
		string(Verdicts):  carry(nil, func(v *Verdict) error { return want(fitness.Slug(string(v.Status)) != "", "status") }),
		string(Anomalies): carry(nil, func(a *Anomaly) error { return among(a.Status, AnomalyOpen, AnomalyAsked, AnomalyResolved) }),
		string(Claims): carry(nil, func(c *Claim) error {
			return cmp.Or(among(c.Status, ClaimPending, ClaimVerified, ClaimExpired), shaped(c))
		}),
		"proposal_tag": carryAs(nil, nil, func(_ string, given store.CoachRecord) (string, fitness.Date) { return given.ID, given.Day }),
	}
}

func carry[T Record](strip func(*T), check func(*T) error) carrier {
	return carryAs(strip, check, func(value T, _ store.CoachRecord) (string, fitness.Date) { return value.Key() })
}

func carryOne[T any](strip func(*T), check func(*T) error) carrier {
	return carryAs(strip, check, func(T, store.CoachRecord) (string, fitness.Date) { return "", 0 })
}

func carryAs[T any](strip func(*T), check func(*T) error, key func(T, store.CoachRecord) (string, fitness.Date)) carrier {
	return func(record store.CoachRecord, strict bool) (store.CoachRecord, error) {
		var value T
		decoder := json.NewDecoder(strings.NewReader(record.Body))
		if strict {
			decoder.DisallowUnknownFields()
		}
		if decoder.Decode(&value) != nil {
			return record, fitness.Errorf(fitness.Invalid, "its keys or values are not those of a %s", record.Kind)
		}
		if strict && check != nil {
			if err := check(&value); err != nil {
				return record, err
			}
		}
		if strip != nil {
			strip(&value)
		}
		body, err := json.Marshal(value)
		record.ID, record.Day = key(value, record)
		record.Body = string(body)
		return record, err
	}
}

func shaped[T any](value *T) (err error) {
	*value, err = shape.Check(*value, "record")
	return err
}

func want(sound bool, key string) error {
	if sound {
		return nil
	}
	return fitness.Errorf(fitness.Invalid, "its %s is not one that the coach writes", key)
}

func among[T comparable](status T, all ...T) error {
	return want(slices.Contains(all, status), "status")
}

// numberedID is the form of NewID, in its stem and its number.
var numberedID = regexp.MustCompile(`^([a-z]_\d{8})_(\d{3,6})$`)

func numbered(id, prefix string) error {
	return want(numberedID.MatchString(id) && strings.HasPrefix(id, prefix), "id")
}

// CarriedKinds lists the kinds of record that an export holds.
func CarriedKinds() []string { return slices.Sorted(maps.Keys(carriers())) }

// Carry gives a stored record of one of the CarriedKinds as an export holds it.
func Carry(stored store.CoachRecord) (store.CoachRecord, error) {
	return carriers()[stored.Kind](stored, false)
}

// Admit checks a record from an export, which anyone may have written, and
// gives it in the form of Carry. Its errors are Invalid.
func Admit(record store.CoachRecord) (store.CoachRecord, error) {
	const maxBytes = 1 << 20
	through := carriers()[record.Kind]
	switch {
	case through == nil:
		return record, fitness.Errorf(fitness.Invalid, "a record of its kind is never restored")
	case len(record.Body) > maxBytes || !plainText([]byte(record.Body)):
		return record, fitness.Errorf(fitness.Invalid, "it is too long, or its text has control characters")
	}
	record, err := through(record, true)
	return record, cmp.Or(err, want(record.ID == fitness.CleanLine(record.ID, fitness.MaxName), "id"), want(record.Day >= 0 && record.Day <= fitness.LastDate, "date"))
}

// plainText reports whether all strings in some JSON are as fitness.CleanText leaves them.
func plainText(body []byte) bool {
	unclean := func(r rune) bool { return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	for decoder := json.NewDecoder(bytes.NewReader(body)); ; {
		token, err := decoder.Token()
		if err != nil {
			return true
		}
		if text, _ := token.(string); utf8.RuneCountInString(text) > fitness.MaxNotes || strings.ContainsFunc(text, unclean) {
			return false
		}
	}
}

// Rewrite is Update for work that saves or deletes stored records itself.
func (s *Service) Rewrite(ctx context.Context, who Actor, work func(db *store.Store) error) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		tx.changed = true
		return work(tx.db)
	})
}

// SaveAdmitted stores what Admit gave, within Rewrite, and keeps NewID from giving its id again.
func SaveAdmitted(ctx context.Context, db *store.Store, user fitness.UserID, record store.CoachRecord) error {
	tx := &Tx{ctx: ctx, db: db, mode: writing}
	tx.Who.User = user
	if parts := numberedID.FindStringSubmatch(record.ID); parts != nil {
		last := 0
		tx.get("counter", parts[1], &last)
		if number, _ := strconv.Atoi(parts[2]); number > last {
			tx.put("counter", parts[1], record.Day, number)
		}
	}
	return cmp.Or(tx.err, db.SaveCoachRecord(ctx, user, record))
}
