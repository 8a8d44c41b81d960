package doctor_test

import (
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/doctor"
)

// verdicts has the status of every check that is not ok, by name.
type verdicts = map[string]doctor.Status

const (
	warning = doctor.Warning
	failure = doctor.Failure
)

// wantReport also holds the report to its promises: every failure has a fix,
// and no secret shows.
func wantReport(t *testing.T, report doctor.Report, want verdicts, says string, secrets ...string) {
	t.Helper()
	got := verdicts{}
	for _, check := range report {
		if check.Status != doctor.OK {
			got[check.Name] = check.Status
		}
		if check.Status == failure && check.Fix == "" {
			t.Errorf("%s fails without a fix", check.Name)
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || !strings.Contains(report.String(), says) {
		t.Errorf("want %q in:\n%s%s", says, report, diff)
	}
	for _, secret := range secrets {
		if strings.Contains(report.String(), secret) {
			t.Errorf("%q shows in:\n%s", secret, report)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hangingUp is the host and port of a listener that closes every connection.
func hangingUp(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}
