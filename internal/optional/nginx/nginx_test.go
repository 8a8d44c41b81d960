package nginx_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestNginxHasTLS(t *testing.T) {
	built, err := exec.Command(optional.Nginx().Announce(t), "-V").CombinedOutput()
	if err != nil || !strings.Contains(string(built), "http_ssl_module") {
		t.Errorf("got %q, %v", built, err)
	}
}
