package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const prefsFile = "preferences.json"

// A jsonObject is decoded JSON that keeps the keys which we do not know.
type jsonObject = map[string]any

// readPrefs returns the preferences in a folder, and the text of their file.
// A missing or blank file gives the defaults and no text. After an error, the
// preferences hold as much as could be read.
func readPrefs(folder string) (Prefs, []byte, error) {
	prefs := defaultPrefs()
	if folder == "" {
		return prefs, nil, nil
	}
	path := filepath.Join(folder, prefsFile)
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return prefs, nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return prefs, nil, nil
	}
	err = parseJSON(path, text, &prefs)
	prefs.normalize()
	return prefs, text, err
}

// updatePrefs changes the preferences file of a folder. change gets what the
// file holds now, and returns two versions of the preferences: only the keys in
// which they differ are written. So what other windows have saved stays, and so
// do unknown keys. A file that does not parse is left alone.
func updatePrefs(folder string, change func(stored Prefs) (before, after Prefs)) error {
	if folder == "" {
		return nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	unlock := lockPrefs(folder)
	defer unlock()

	stored, text, err := readPrefs(folder)
	if err != nil {
		return err
	}
	file := toObject(stored) // a new file lists every key, for those who edit it by hand
	if text != nil {
		file = decodeObject(text)
	}
	before, after := change(stored)
	applyChanges(file, toObject(before), toObject(after))
	return writeJSON(filepath.Join(folder, prefsFile), file)
}

// lockPrefs keeps other windows from writing between our read and our write. It
// gives up soon, because some file systems have no locks and the user is waiting.
func lockPrefs(folder string) (unlock func()) {
	const timeout, retryDelay = 500 * time.Millisecond, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	lock := flock.New(filepath.Join(folder, "preferences"+lockSuffix))
	_, _ = lock.TryLockContext(ctx, retryDelay)
	return func() { _ = lock.Unlock() }
}

func toObject(p Prefs) jsonObject {
	text, _ := json.Marshal(p) // the fields of Prefs always encode
	return decodeObject(text)
}

// decodeObject decodes text that is known to parse, and keeps its numbers exact.
func decodeObject(text []byte) jsonObject {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var object jsonObject
	if err := decoder.Decode(&object); err != nil || object == nil {
		return jsonObject{}
	}
	return object
}

// applyChanges makes in file the changes that lead from before to after.
func applyChanges(file, before, after jsonObject) {
	for key := range before {
		if _, kept := after[key]; !kept {
			takeKey(file, key)
		}
	}
	for key, value := range after {
		if reflect.DeepEqual(before[key], value) {
			continue
		}
		stored := takeKey(file, key)
		innerAfter, isObject := value.(jsonObject)
		if !isObject {
			file[key] = value
			continue
		}
		innerBefore, _ := before[key].(jsonObject)
		innerFile := jsonObject{}
		if object, ok := stored.(jsonObject); ok {
			maps.Copy(innerFile, object)
		}
		applyChanges(innerFile, innerBefore, innerAfter)
		file[key] = innerFile
	}
}

// takeKey removes a key and returns its value. It ignores letter case, as
// package json does, or another spelling of the key could override the new value.
func takeKey(object jsonObject, key string) (value any) {
	for spelling := range object {
		if strings.EqualFold(spelling, key) {
			value = object[spelling]
			delete(object, spelling)
		}
	}
	return value
}
