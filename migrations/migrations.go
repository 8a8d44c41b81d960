// Package migrations holds the numbered SQL that builds the schema, once per
// dialect. A released migration is never edited: add the next number to both.
package migrations

import "embed"

// Files has the folders "sqlite" and "postgres".
//
//go:embed sqlite/*.sql postgres/*.sql
var Files embed.FS
