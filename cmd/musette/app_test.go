package main

import (
	"io"
	"reflect"
	"testing"
	"time"
)

// inProcess runs work on an empty installation, whose jobs do not run.
func inProcess(t *testing.T, work func(*app) error) {
	t.Helper()
	w := world{env: environment{"MUSETTE_DATA_DIR": t.TempDir()}, now: time.Now, network: offline(), providers: providers()}
	if err := w.withApp(t.Context(), console{err: io.Discard}, work); err != nil {
		t.Fatal(err)
	}
}

// The site leaves out the pages of a service that it is not given.
func TestTheSiteIsGivenEveryService(t *testing.T) {
	inProcess(t, func(a *app) error {
		site, err := a.site()
		if err != nil {
			return err
		}
		config := reflect.ValueOf(site.Config)
		for _, field := range reflect.VisibleFields(config.Type()) {
			const optional = "Issuer"
			if field.Type.Kind() == reflect.Pointer && field.Name != optional && config.FieldByIndex(field.Index).IsNil() {
				t.Errorf("web.Config.%s is not set", field.Name)
			}
		}
		return nil
	})
}
