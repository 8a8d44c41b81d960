package coach_test

import (
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
)

func TestAnAgentCannotSignAsTheAthleteOrTheServer(t *testing.T) {
	for name, want := range map[string]string{"athlete": "an agent named athlete", "Musette": "an agent named Musette", "Laptop": "Laptop"} {
		var caller account.Caller
		caller.Grant.Name = name
		if got := coach.Agent(caller).Name; got != want {
			t.Errorf("%s signs as %q", name, got)
		}
	}
}
