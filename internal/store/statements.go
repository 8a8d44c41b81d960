package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
)

// The limits of one connection's prepared statements, which take 2 to 50 kB each.
const (
	maxStatements     = 96
	maxStatementBytes = 2048
)

// statementKeeper makes SQLite connections that prepare each statement once, as
// PostgreSQL's driver does by itself. Preparing costs more than most reads.
type statementKeeper struct{ driver.Connector }

// sqliteConn, sqliteStatement and sqliteRows are what database/sql uses of the driver.
type (
	sqliteConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.ExecerContext
		driver.QueryerContext
		driver.Pinger
		driver.SessionResetter
		driver.Validator
	}
	sqliteStatement interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
	sqliteRows interface {
		driver.RowsColumnTypeDatabaseTypeName
		driver.RowsColumnTypeScanType
	}
)

func (k statementKeeper) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := k.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	whole, ok := conn.(sqliteConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%T is not SQLite's connection", conn), conn.Close())
	}
	return &keepingConn{sqliteConn: whole, idle: map[string]sqliteStatement{}}, nil
}

// keepingConn needs no lock: database/sql uses a connection, and its rows, under one.
type keepingConn struct {
	sqliteConn
	// idle lacks a statement while its rows are read, so the same query can run within them.
	idle map[string]sqliteStatement
}

// keeps passes over scripts and pragmas, which have no arguments and may act as they are prepared.
func keeps(query string, args []driver.NamedValue) bool {
	return len(args) > 0 && len(query) <= maxStatementBytes
}

func (c *keepingConn) take(ctx context.Context, query string) (sqliteStatement, error) {
	if statement, found := c.idle[query]; found {
		delete(c.idle, query)
		return statement, nil
	}
	// SQLite plans a statement again whenever a bare parameter that it compared has another value.
	statement, err := c.PrepareContext(ctx, strings.ReplaceAll(query, "= ?", "= +?"))
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

// giveBack keeps a statement that has worked. Room is made by dropping one at random.
func (c *keepingConn) giveBack(query string, statement sqliteStatement, failure error) error {
	if failure != nil || c.idle[query] != nil {
		_ = statement.Close() // it can only repeat the failure
		return failure
	}
	for other, dropped := range c.idle {
		if len(c.idle) < maxStatements {
			break
		}
		delete(c.idle, other)
		_ = dropped.Close()
	}
	c.idle[query] = statement
	return nil
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !keeps(query, args) {
		return c.sqliteConn.ExecContext(ctx, query, args)
	}
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	return result, c.giveBack(query, statement, err)
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !keeps(query, args) {
		return c.sqliteConn.QueryContext(ctx, query, args)
	}
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		return nil, c.giveBack(query, statement, err)
	}
	return &keptRows{rows.(sqliteRows), c, query, statement}, nil
}

func (c *keepingConn) Close() error {
	for _, statement := range c.idle {
		_ = statement.Close()
	}
	clear(c.idle)
	return c.sqliteConn.Close()
}

type keptRows struct {
	sqliteRows
	conn      *keepingConn
	query     string
	statement sqliteStatement
}

func (r *keptRows) Close() error { return r.conn.giveBack(r.query, r.statement, r.sqliteRows.Close()) }
