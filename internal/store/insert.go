package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// rowsPerInsert is near the fastest for SQLite, whose driver slows down on
// statements with many parameters.
const rowsPerInsert = 50

// insertRows writes many rows with few statements, past GORM's reflection.
// into is a table with its columns, values has the rows one after another, and
// tail ends the statement. It returns the ids that a RETURNING in tail gives.
func (s *Store) insertRows(ctx context.Context, into string, values []any, tail string) (ids []int64, err error) {
	width := strings.Count(into, ",") + 1
	for batch := range slices.Chunk(values, width*rowsPerInsert) {
		statement := []byte("INSERT INTO " + into + " VALUES (")
		for i := range batch {
			switch {
			case i%width != 0:
				statement = append(statement, ',')
			case i > 0:
				statement = append(statement, "),("...)
			}
			if s.dialect == SQLite {
				statement = append(statement, '?')
			} else {
				statement = strconv.AppendInt(append(statement, '$'), int64(i+1), 10)
			}
		}
		if ids, err = s.appendIDs(ctx, ids, string(statement)+") "+tail, batch); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (s *Store) appendIDs(ctx context.Context, ids []int64, statement string, values []any) ([]int64, error) {
	rows, err := s.writer.Statement.ConnPool.QueryContext(ctx, statement, values...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
