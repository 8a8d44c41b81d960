package main

import (
	"fmt"
	"runtime/debug"
)

type versionCommand struct{}

func (versionCommand) Run(con console) error {
	_, err := fmt.Fprintln(con.out, "musette", version())
	return err
}

// stampedVersion is set by the linker, for a release.
var stampedVersion string

// version is that of the release, or else the module's as the Go toolchain knows it.
func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
