package optional

import (
	"os"
	"os/exec"
	"runtime"
)

// Nginx is the TLS proxy. Its test needs Linux, where every 127.x.x.x address
// can stand for another client.
func Nginx() Need {
	need := Need{os.Getenv("MUSETTE_TEST_NGINX"), "the test behind a TLS proxy: on Linux, install nginx or set MUSETTE_TEST_NGINX"}
	for _, name := range []string{"nginx", "/usr/sbin/nginx"} {
		if need.Found == "" && runtime.GOOS == "linux" {
			need.Found, _ = exec.LookPath(name)
		}
	}
	return need
}

// Packaging is leave to build the program as it is shipped, which takes minutes
// when nothing has been compiled with -trimpath yet.
func Packaging() Need {
	return Need{os.Getenv("MUSETTE_TEST_PACKAGING"), "the release archive and the Procfile: on Linux, set MUSETTE_TEST_PACKAGING=1"}
}
