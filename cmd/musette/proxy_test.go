package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/optional"
)

// proxied is a server behind nginx, with the configuration that the docs give.
type proxied struct {
	install
	// secureURL and plainURL are nginx's ports; url remains the server's own.
	secureURL, plainURL string
	certificate         []byte
}

func behindNginx(i install, nginx string) proxied {
	portOf := func(i install) string { return strings.TrimPrefix(i.url, "http://localhost:") }
	secure, plain := portOf(i.onAnotherPort()), portOf(i.onAnotherPort())
	certificate, key := i.selfSigned("localhost")
	p := proxied{secureURL: "https://localhost:" + secure, plainURL: "http://localhost:" + plain, certificate: certificate}
	certificateFile := i.file("certificate.pem", certificate)
	p.install = i.with("MUSETTE_URL="+p.secureURL, "MUSETTE_HOST=127.0.0.1", "MUSETTE_TRUSTED_PROXIES=127.0.0.1", "SSL_CERT_FILE="+certificateFile)

	shipped, err := os.ReadFile("../../docs/deploy/nginx.conf")
	i.must(err)
	site := strings.NewReplacer(
		"listen 443 ", "listen 127.0.0.1:"+secure+" ", "listen 80;", "listen 127.0.0.1:"+plain+";", "listen [::]", "# ",
		"127.0.0.1:8080", "127.0.0.1:"+portOf(i), "server_name musette.example.com", "server_name localhost",
		"/etc/letsencrypt/live/musette.example.com/fullchain.pem", certificateFile,
		"/etc/letsencrypt/live/musette.example.com/privkey.pem", i.file("key.pem", key),
	).Replace(string(shipped))
	// One process, as whoever runs the test, and no path outside its folder.
	dir, paths := i.TempDir(), ""
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		paths += fmt.Sprintf("%s_temp_path %s;\n", kind, kind)
	}
	config := "daemon off; master_process off; pid nginx.pid; events {}\nhttp {\n" + paths + site + "}\n"
	i.program = nginx
	proxy := i.start("", "-p", dir, "-e", "stderr", "-c", i.file("nginx.conf", []byte(config)))
	i.eventually("nginx listens", func() bool {
		select {
		case <-proxy.ended:
			i.Fatalf("nginx stopped: %s", proxy.stderr.String())
		default:
		}
		connection, err := net.Dial("tcp", "127.0.0.1:"+secure)
		return err == nil && connection.Close() == nil
	})
	// Whatever nginx would now spool to its disk fails.
	i.must(os.Remove(dir + "/client_body"))
	i.must(os.WriteFile(dir+"/client_body", nil, 0o600))
	return p
}

func (i install) selfSigned(name string) (certificate, key []byte) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	i.must(err)
	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	i.must(err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	i.must(err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// from returns a visitor whose connections come from that loopback address.
func (p proxied) from(address string) guest {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(p.certificate)
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}
	return p.guest(p.secureURL, &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: &tls.Config{RootCAs: roots}})
}

func TestBehindATLSProxy(t *testing.T) {
	nginx := optional.Nginx().Require(t)
	p := behindNginx(newInstall(t), nginx)
	p.addAthlete()
	key := p.agent("--upload", "--toolsets", "core").Key
	p.serve()

	athlete, guesser := p.from("127.0.0.2"), p.from("127.0.0.3")
	for n := range 10 {
		guesser.signIn(http.StatusUnauthorized, "a wrong password", "X-Forwarded-For", fmt.Sprint("192.0.2.", n))
	}
	guesser.signIn(http.StatusTooManyRequests, accounttest.Password, "X-Forwarded-For", "127.0.0.2")
	// Past the proxy, it is the server that must disbelieve the header.
	guesser.site = p.url
	guesser.signIn(http.StatusTooManyRequests, accounttest.Password, "X-Forwarded-For", "127.0.0.2")

	reply := athlete.signIn(http.StatusSeeOther, accounttest.Password)
	cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
	if err != nil || !cookie.Secure || !cookie.HttpOnly || !strings.HasPrefix(cookie.Name, "__Host-") || reply.Header.Get("Strict-Transport-Security") != "max-age=31536000" {
		t.Errorf("the sign-in has the headers %v", reply.Header)
	}
	athlete.want(http.StatusOK, http.MethodGet, "/settings", "")
	if metadata := athlete.want(http.StatusOK, http.MethodGet, "/.well-known/oauth-authorization-server", ""); !strings.Contains(metadata.Body, `"issuer":"`+p.secureURL+`"`) {
		t.Errorf("discovery says %s", metadata.Body)
	}
	athlete.uploadsAndAsks(key, 16<<20)

	athlete.site = p.plainURL
	if to := athlete.want(http.StatusMovedPermanently, http.MethodGet, "/start", "").Header.Get("Location"); to != "https://localhost/start" {
		t.Errorf("plain HTTP leads to %s", to)
	}
	p.with("MUSETTE_MCP_KEY="+key).doctor(p.secureURL, 0, "ok Health", "ok HTTPS", "ok Refusal", "ok Resource discovery",
		"ok Authorization discovery", "ok Tool call", "ok Caching", "ok Content policy", "ok Foreign origin")
}
