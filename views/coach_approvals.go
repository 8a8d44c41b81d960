package views

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/musette/musette/internal/coach"
)

// approvalStanding gives a status its badge, and what it means for one that is over.
func approvalStanding(status coach.ApprovalStatus) (t tone, label, meaning string) {
	switch status {
	case coach.ApprovalPending:
		return warn, "Waiting", ""
	case coach.ApprovalApproved:
		return good, "Approved", "You approved this, and the change was made. It cannot be used again."
	case coach.ApprovalDeclined:
		return plain, "Declined", "You declined this, so nothing was changed."
	case coach.ApprovalExpired:
		return plain, "Expired", "This request has expired, so nothing was changed. Your agent can ask again."
	case coach.ApprovalOutdated:
		return plain, "Out of date", "Your plan, injuries or settings have changed since it was made, so it can no longer be approved. Your agent can ask again."
	}
	return plain, "Withdrawn", "Its proposal was turned down, so nothing was changed."
}

func settledApprovals(all []coach.Approval) []coach.Approval {
	return slices.DeleteFunc(slices.Clone(all), func(a coach.Approval) bool { return a.Status == coach.ApprovalPending })
}

// proposalEffect says what accepting does.
func proposalEffect(c *coach.ProposedChange) string {
	what := "your program"
	switch {
	case c == nil:
		return "Accepting it only adds it to the decision log."
	case c.Phase != nil:
		what = "your training phase"
	case c.Athlete != nil:
		what = "your profile"
	case c.Methodology != nil:
		what = "the coaching rules"
	case c.Injury != nil:
		what = "an injury"
	case c.Plan != nil:
		what = "your plan"
	}
	return "Accepting it changes " + what + ". If that loosens safety, you are first shown how and asked again."
}

func changeText(c *coach.ProposedChange) string {
	text, _ := json.MarshalIndent(c, "", "  ") // it was stored as JSON
	return string(text)
}

func programWeekLines(week coach.ProgramWeek) (lines []string) {
	for _, sport := range slices.Sorted(maps.Keys(week.Sports)) {
		share := week.Sports[sport]
		lines = append(lines, joined(sport.Label(), either(share.Hours > 0, minutesText(share.Hours*3600), ""),
			either(share.LongMins > 0, "longest "+minutesText(share.LongMins*60), "")))
	}
	return lines
}
