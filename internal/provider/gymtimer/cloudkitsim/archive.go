package cloudkitsim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf16"
)

// The simulator has its own binary plists, so that a mistake of the client's
// library cannot pass on both sides.

type (
	uid  int
	pair struct {
		key   string
		value any
	}
)

// Archive returns the bytes of an NSKeyedArchiver list.
func Archive[Item int | string](items []Item) []byte {
	objects, at, members := []any{"$null", nil}, map[Item]uid{}, []any{}
	for _, item := range items {
		if at[item] == 0 {
			at[item], objects = uid(len(objects)), append(objects, item)
		}
		members = append(members, at[item])
	}
	objects[1] = []pair{{"NS.objects", members}, {"$class", uid(len(objects))}}
	objects = append(objects, []pair{{"$classname", "NSArray"}, {"$classes", []any{"NSArray", "NSObject"}}})
	var w plistWriter
	top := w.add([]pair{{"$version", 100000}, {"$archiver", "NSKeyedArchiver"}, {"$top", []pair{{"root", uid(1)}}}, {"$objects", objects}})

	out, table := []byte("bplist00"), []byte(nil)
	for _, encoded := range w.objects {
		table, out = binary.BigEndian.AppendUint32(table, uint32(len(out))), append(out, encoded...)
	}
	trailer := []byte{0, 0, 0, 0, 0, 0, 4, 2}
	for _, n := range []int{len(w.objects), int(top), len(out)} {
		trailer = binary.BigEndian.AppendUint64(trailer, uint64(n))
	}
	return append(append(out, table...), trailer...)
}

type plistWriter struct{ objects [][]byte }

func marker(kind byte, count int) []byte {
	if count < 15 {
		return []byte{kind | byte(count)}
	}
	return binary.BigEndian.AppendUint32([]byte{kind | 15, 0x12}, uint32(count))
}

func (w *plistWriter) add(item any) uint16 {
	var out []byte
	switch item := item.(type) {
	case int:
		out = binary.BigEndian.AppendUint64([]byte{0x13}, uint64(item))
	case uid:
		out = binary.BigEndian.AppendUint16([]byte{0x81}, uint16(item))
	case string:
		units := utf16.Encode([]rune(item))
		if out = append(marker(0x50, len(item)), item...); len(units) != len(item) {
			out, _ = binary.Append(marker(0x60, len(units)), binary.BigEndian, units)
		}
	case []any:
		out = marker(0xA0, len(item))
		for _, member := range item {
			out = binary.BigEndian.AppendUint16(out, w.add(member))
		}
	case []pair:
		out = marker(0xD0, len(item))
		for _, p := range item {
			out = binary.BigEndian.AppendUint16(out, w.add(p.key))
		}
		for _, p := range item {
			out = binary.BigEndian.AppendUint16(out, w.add(p.value))
		}
	}
	w.objects = append(w.objects, out)
	return uint16(len(w.objects) - 1)
}

// unarchive returns the []int or []string of a keyed archive.
func unarchive(data []byte) (items any, err error) {
	// Any offset out of range or object of the wrong kind is one and the same verdict.
	defer func() {
		if cause := recover(); cause != nil {
			items, err = nil, fmt.Errorf("malformed: %v", cause)
		}
	}()
	if !bytes.HasPrefix(data, []byte("bplist00")) {
		return nil, errors.New("no binary plist")
	}
	trailer := data[len(data)-32:]
	r := plistReader{data: data, table: data[bigEndian(trailer[24:]) : len(data)-32], offsetWidth: int(trailer[6]), refWidth: int(trailer[7])}
	top := r.object(bigEndian(trailer[16:24]), 0).(object)
	objects := top["$objects"].([]any)
	root := objects[top["$top"].(object)["root"].(uid)].(object)
	class := objects[root["$class"].(uid)].(object)
	if top["$archiver"] != "NSKeyedArchiver" || top["$version"] != 100000 || objects[0] != "$null" || len(r.table) != bigEndian(trailer[8:16])*r.offsetWidth ||
		class["$classname"] != "NSArray" || fmt.Sprint(class["$classes"]) != "[NSArray NSObject]" {
		return nil, errors.New("not an archived NSArray")
	}
	var numbers []int
	var texts []string
	for _, member := range root["NS.objects"].([]any) {
		if number, ok := objects[member.(uid)].(int); ok {
			numbers = append(numbers, number)
		} else if member != uid(0) {
			texts = append(texts, objects[member.(uid)].(string))
		} else {
			return nil, errors.New("a nil item")
		}
	}
	switch {
	case numbers != nil && texts != nil:
		return nil, errors.New("mixed items")
	case numbers != nil:
		return numbers, nil
	}
	return texts, nil
}

type plistReader struct {
	data, table           []byte
	offsetWidth, refWidth int
}

func bigEndian(b []byte) (n int) {
	for _, digit := range b {
		n = n<<8 | int(digit)
	}
	return n
}

func (r plistReader) object(index, depth int) any {
	at := r.data[bigEndian(r.table[index*r.offsetWidth:][:r.offsetWidth]):]
	kind, count, at := at[0]>>4, int(at[0]&15), at[1:]
	if count == 15 {
		width := 1 << (at[0] & 15)
		count, at = bigEndian(at[1:1+width]), at[1+width:]
	}
	member := func(i int) any { return r.object(bigEndian(at[i*r.refWidth:][:r.refWidth]), depth+1) }
	switch {
	case depth > 4:
	case kind == 0x1:
		return bigEndian(at[:1<<count])
	case kind == 0x8:
		return uid(bigEndian(at[:count+1]))
	case kind == 0x5 && !bytes.ContainsFunc(at[:count], func(c rune) bool { return c > unicode.MaxASCII }):
		return string(at[:count])
	case kind == 0x6:
		var units []uint16
		for i := range count {
			units = append(units, binary.BigEndian.Uint16(at[2*i:]))
		}
		return string(utf16.Decode(units))
	case kind == 0xA:
		list := []any{}
		for i := range count {
			list = append(list, member(i))
		}
		return list
	case kind == 0xD:
		dictionary := object{}
		for i := range count {
			dictionary[member(i).(string)] = member(count + i)
		}
		return dictionary
	}
	return nil
}
