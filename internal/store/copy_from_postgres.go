package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// noTimeouts lifts, for one transaction, the limits that a host sets with a site's queries in mind.
const noTimeouts = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"

// fillFrom gives an empty file the schema and the rows of a PostgreSQL database.
func (c Copy) fillFrom(ctx context.Context, source *Store) error {
	schema, err := source.Schema(ctx)
	if err == nil {
		err = schema.Known()
	}
	if err == nil {
		err = c.db.migrateTo(ctx, schema.Current)
	}
	if err != nil {
		return err
	}
	tables, err := c.tables(ctx)
	if err != nil {
		return err
	}
	return source.Snapshot(ctx, func(from *Store) error {
		// A table that a migration rewrites looks empty to an older snapshot. This
		// lock holds up only migrations, and comes before the snapshot is taken.
		if err := from.read(ctx).Exec(noTimeouts + "; LOCK TABLE " + quoted(tableNames(tables)...) + " IN ACCESS SHARE MODE").Error; err != nil {
			return err
		}
		if now, err := from.Schema(ctx); err != nil {
			return err
		} else if now.Current != schema.Current {
			return errors.New("the database is being migrated; try again afterwards")
		}
		return c.db.Transaction(ctx, func(to *Store) error { return to.fillSQLite(ctx, from, tables) })
	})
}

func (s *Store) fillSQLite(ctx context.Context, from *Store, tables []table) error {
	// For a table that refers to itself, whose rows come in any order.
	if err := s.write(ctx).Exec("PRAGMA defer_foreign_keys = ON").Error; err != nil {
		return err
	}
	for _, t := range tables {
		if err := s.insertTable(ctx, from, t); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	identities, err := from.identities(ctx, tables)
	if err != nil {
		return err
	}
	for _, id := range identities {
		var last int64
		if err := from.read(ctx).Raw("SELECT CASE WHEN is_called THEN last_value ELSE last_value - 1 END FROM " + id.Sequence).Scan(&last).Error; err != nil {
			return err
		}
		if err := s.write(ctx).Exec("DELETE FROM sqlite_sequence WHERE name = ?", id.TableName).Error; err != nil {
			return err
		}
		if err := s.write(ctx).Exec("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", id.TableName, last).Error; err != nil {
			return err
		}
	}
	return copyJobs(ctx, from, s)
}

// insertTable first deletes the rows that a migration has put in.
func (s *Store) insertTable(ctx context.Context, from *Store, t table) error {
	if err := s.write(ctx).Exec("DELETE FROM " + quoted(t.name)).Error; err != nil {
		return err
	}
	insert, err := s.SQLTx().PrepareContext(ctx,
		fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", quoted(t.name), quoted(t.columnNames()...), strings.Repeat(", ?", len(t.columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	rows, err := from.readTable(ctx, t)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err == nil {
			_, err = insert.ExecContext(ctx, values...)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}
