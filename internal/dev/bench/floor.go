//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/tidwall/gjson"
)

// filesOfMv are the state and the journal's copies of it from before and after.
const filesOfMv = "3"

// floor does the least that a command must: read, validate and walk the state, and write it durably some times.
func floor(copies int) error {
	state, err := os.ReadFile("terraform.tfstate")
	if err != nil {
		return err
	}
	// The string shares the file's memory: a copy is no part of the floor.
	text := unsafe.String(unsafe.SliceData(state), len(state))
	if !gjson.Valid(text) {
		return errors.New("the state is not JSON")
	}
	instances := 0
	eachOf(gjson.Parse(text), "resources", func(resource gjson.Result) {
		eachOf(resource, "instances", func(gjson.Result) { instances++ })
	})
	for i := range copies {
		file, err := os.Create(fmt.Sprint("copy", i))
		if err != nil {
			return err
		}
		_, err = file.Write(state)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	_, err = fmt.Println(instances)
	return err
}

func eachOf(object gjson.Result, key string, visit func(gjson.Result)) {
	object.Get(key).ForEach(func(_, element gjson.Result) bool {
		visit(element)
		return true
	})
}
