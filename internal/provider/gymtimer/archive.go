package gymtimer

import (
	"errors"
	"fmt"

	"howett.net/plist"
)

// keyedArchive is what NSKeyedArchiver writes. UIDs index Objects.
type keyedArchive[Object any] struct {
	Version  int    `plist:"$version"`
	Archiver string `plist:"$archiver"`
	Top      struct {
		Root plist.UID `plist:"root"`
	} `plist:"$top"`
	Objects []Object `plist:"$objects"`
}

type archivedArray struct {
	Members []plist.UID `plist:"NS.objects"`
	Class   plist.UID   `plist:"$class"`
}

type archivedClass struct {
	Name    string   `plist:"$classname"`
	Classes []string `plist:"$classes"`
}

// archive encodes a list as the app's store does. JSON in its place stops the phone's whole sync.
func archive[Item int | string](items []Item) ([]byte, error) {
	a := keyedArchive[any]{Version: 100000, Archiver: "NSKeyedArchiver", Objects: []any{"$null", nil}}
	a.Top.Root = 1
	var array archivedArray
	at := map[Item]plist.UID{}
	for _, item := range items {
		if at[item] == 0 {
			at[item], a.Objects = plist.UID(len(a.Objects)), append(a.Objects, item)
		}
		array.Members = append(array.Members, at[item])
	}
	array.Class = plist.UID(len(a.Objects))
	a.Objects[1] = array
	a.Objects = append(a.Objects, archivedClass{"NSArray", []string{"NSArray", "NSObject"}})
	return plist.Marshal(a, plist.BinaryFormat)
}

// deferred is an object that is decoded only when it is needed. A plist can refer
// to one object many times, so decoding all of it could take any amount of memory.
type deferred struct{ decode func(any) error }

func (d *deferred) UnmarshalPlist(decode func(any) error) error {
	d.decode = decode
	return nil
}

func unarchive[Item int | string](data []byte) (items []Item, err error) {
	const maxBytes, maxItems = 256 << 10, 500
	// The library lets some of its own panics through on a damaged plist.
	defer func() {
		if cause := recover(); cause != nil {
			items, err = nil, fmt.Errorf("damaged archive: %v", cause)
		}
	}()
	if len(data) > maxBytes {
		return nil, errors.New("the archive is too large")
	}
	var a keyedArchive[deferred]
	if _, err := plist.Unmarshal(data, &a); err != nil {
		return nil, err
	}
	object := func(at plist.UID, into any) error {
		if at == 0 || at >= plist.UID(len(a.Objects)) {
			return errors.New("the archive refers to no object")
		}
		return a.Objects[at].decode(into)
	}
	var array archivedArray
	var class archivedClass
	if err := errors.Join(object(a.Top.Root, &array), object(array.Class, &class)); err != nil {
		return nil, err
	}
	if class.Name != "NSArray" && class.Name != "NSMutableArray" || len(array.Members) > maxItems {
		return nil, errors.New("the archive holds no short list")
	}
	items = make([]Item, len(array.Members))
	for i, member := range array.Members {
		if err := object(member, &items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}
