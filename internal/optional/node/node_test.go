package node_test

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/musette/musette/internal/optional"
)

func TestNodeIsNewEnough(t *testing.T) {
	output, err := exec.Command(optional.Node().Announce(t), "-e", "process.stdout.write(process.versions.node.split('.')[0])").Output()
	if major, _ := strconv.Atoi(string(output)); err != nil || major < 22 {
		t.Errorf("got version %q, %v", output, err)
	}
}
