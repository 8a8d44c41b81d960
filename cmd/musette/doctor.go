package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/doctor"
	"github.com/musette/musette/web"
)

type doctorCommand struct {
	URL string `arg:"" optional:"" help:"A server to check from outside, with the key in MUSETTE_MCP_KEY if that is set."`
}

func (c doctorCommand) Run(ctx context.Context, con console) error {
	report, err := c.examine(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if _, err := fmt.Fprint(con.out, report); err != nil {
		return err
	}
	if failed := report.Count(doctor.Failure); failed > 0 {
		return fmt.Errorf("%d of %d checks failed", failed, len(report))
	}
	return nil
}

func (c doctorCommand) examine(ctx context.Context) (doctor.Report, error) {
	if c.URL == "" {
		return realWorld().readInstallation().Examine(ctx), nil
	}
	address, err := doctor.ParseURL(c.URL)
	if err != nil {
		return nil, err
	}
	return doctor.Deployment{URL: address, Key: os.Getenv("MUSETTE_MCP_KEY"), Version: version(), Transport: http.DefaultTransport}.Examine(ctx), nil
}

// readInstallation reads every setting as serve does, but collects the
// refusals rather than stop at the first.
func (w world) readInstallation() doctor.Installation {
	s, readErr := readSettings(w.env)
	publicURL, urlErr := s.publicURL()
	proxies, proxyErr := s.trustedProxies()
	_, logErr := s.logger(io.Discard)
	_, metricsErr := s.metricsAddress()
	_, drainErr := s.drainDelay()
	refusals := []error{
		readErr, urlErr, proxyErr, logErr, metricsErr, drainErr,
		w.oauthRefusal(), w.signInRefusal(publicURL), connection.CheckSettings(w.providers, w.env.get),
	}
	return doctor.Installation{
		BadSettings: slices.DeleteFunc(refusals, func(err error) bool { return err == nil }),
		PublicURL:   publicURL, TrustsProxy: len(proxies) > 0,
		DatabaseURL: s.DatabaseURL, DataDir: s.DataDir,
		Secret:    doctor.SecretKey{Value: s.SecretKey, File: filepath.Join(s.DataDir, secretKeyFile), Old: s.OldSecretKeys, CheckSetting: keyCheckSetting},
		Providers: w.providers, Setting: w.env.get,
	}
}

func (w world) oauthRefusal() error {
	settings, err := parse[oauthSettings](w.env)
	if err == nil {
		_, err = settings.config()
	}
	return err
}

// signInRefusal wires sign-in to an app without a database, which wiring never uses.
func (w world) signInRefusal(publicURL *url.URL) error {
	options, err := accountOptions(w.env)
	if err != nil {
		return err
	}
	bare := &app{world: w, publicURL: cmp.Or(publicURL, &url.URL{}), log: slog.New(slog.DiscardHandler), accounts: account.New(nil, w.now, options...)}
	return bare.wireSocial(&web.Config{})
}

func (a *app) wireStart(config *web.Config) error {
	config.Installation, config.Port = a.readInstallation(), a.settings.Port
	return nil
}
