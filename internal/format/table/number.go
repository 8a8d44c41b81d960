package table

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Numbers reads numbers in the notation of one file. Only a cell such as
// "1,234" depends on that; Learn settles it from the other cells. The zero
// value is ready.
type Numbers struct{ point, comma bool }

var (
	withPoint = regexp.MustCompile(`^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$`)
	withComma = regexp.MustCompile(`^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?$`)

	errDecimalMark = errors.New("could hold decimals or thousands")
)

// notations returns cell in plain characters, and the decimal marks it allows.
func notations(cell string) (text string, point, comma bool) {
	text = strings.ReplaceAll(strings.TrimSpace(norm.NFKC.String(cell)), "−", "-")
	return text, withPoint.MatchString(text), withComma.MatchString(text)
}

// Learn notes the decimal mark of a cell that can be read in only one way.
func (n *Numbers) Learn(cell string) {
	if !strings.ContainsAny(cell, ".,") {
		return
	}
	if _, point, comma := notations(cell); point != comma {
		n.point, n.comma = n.point || point, n.comma || comma
	}
}

// learnThousands notes the notation of a whole number such as 8,123. That could
// not be told from 8,000, which is whole in either.
func (n *Numbers) learnThousands(cell string) {
	if !strings.ContainsAny(cell, ".,") || strings.HasSuffix(cell, "000") {
		return
	}
	if _, point, comma := notations(cell); point && comma {
		n.point, n.comma = n.point || strings.Contains(cell, ","), n.comma || strings.Contains(cell, ".")
	}
}

// Read returns a cell's finite value. The error is a predicate, to follow the
// quoted cell: "is not a number".
func (n Numbers) Read(cell string) (float64, error) {
	text, point, comma := notations(cell)
	if point && comma && strings.ContainsAny(text, ".,") {
		if n.point == n.comma {
			return 0, errDecimalMark
		}
		point = n.point
	}
	decimal := ','
	if point {
		decimal = '.'
	}
	number, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case strings.ContainsRune("., '’", r):
			return -1
		}
		return r
	}, text), 64)
	if err != nil || !point && !comma {
		return 0, errors.New("is not a number")
	}
	return number, nil
}
