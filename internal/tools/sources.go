package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Question is a tool call, as far as the accounts behind its answer care.
type Question struct {
	Call
	// Provider is that of the tool's Spec.
	Provider string
	// Through is the last day asked about: fitness.LastDate if the question has no
	// end, and fitness.FirstDate for a tool that is not about the present.
	Through fitness.Date
	// Keep hands the tool something that the watcher has read, so that it need not be read again.
	Keep func(watched any)
}

// Watcher runs before a tool. It may bring stale data up to date, and returns
// sentences on what the answer may lack, which go into it as "attention".
type Watcher func(ctx context.Context, question Question) ([]string, error)

// Watch sets the watcher, before the server is used.
func (s *Server) Watch(watcher Watcher) { s.watcher = watcher }

// through reads the last day asked about from a tool's arguments.
func (s Spec) through(arguments []byte) fitness.Date {
	if !s.Present {
		return fitness.FirstDate
	}
	// An argument of another type is passed over, and the tool refuses a bad date.
	var days struct{ To, Date, EndDate, EndDateYMD, Cursor string }
	_ = json.Unmarshal(arguments, &days)
	if days.Cursor != "" {
		return fitness.FirstDate
	}
	if last := cmp.Or(days.To, days.Date, days.EndDate, days.EndDateYMD); last != "" {
		if day, err := fitness.ParseDate(last); err == nil {
			return day
		}
	}
	return fitness.LastDate
}

// watched is a tool's work with the watcher's sentences added to its result.
func (s *Server) watched(spec Spec, arguments []byte, run work) work {
	if s.watcher == nil {
		return run
	}
	return func(ctx context.Context, call Call) (any, error) {
		notes, err := s.watcher(ctx, Question{
			Call: call, Provider: spec.Provider, Through: spec.through(arguments), Keep: func(watched any) { call.Watched = watched },
		})
		if err != nil {
			return nil, err
		}
		result, err := run(ctx, call)
		if err != nil || len(notes) == 0 {
			return result, err
		}
		return withAttention(result, notes)
	}
}

// withAttention puts the notes first in a result, as many as attentionBytes hold.
func withAttention(result any, notes []string) (json.RawMessage, error) {
	type attention struct {
		Notes []string `json:"attention"`
	}
	head, _ := encode(Fit(attentionBytes, 1, len(notes), func(n int) attention {
		if n < len(notes) {
			return attention{append(notes[:n:n], "get_data_coverage has more on the other connections.")}
		}
		return attention{notes}
	}))
	object, err := encode(result)
	if err != nil || len(object) <= len("{}") {
		return head, err
	}
	return slices.Concat(head[:len(head)-1], []byte(","), object[1:]), nil
}
