package statefile

import (
	"errors"
	"math"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// How many containers lie around each part of a version 4 state.
const (
	resourceDepth = 2
	instanceDepth = 4
)

func (r *reader) readResources() {
	r.entries = nil
	r.err = nil // Of two "resources", Terraform reads the last.
	r.expect(jsonspan.Array, `"resources"`)
	for start := range r.cursor.Elements() {
		e := &entry{}
		r.expect(jsonspan.Object, "a resource")
		r.readResource(e)
		e.span = r.cursor.Since(start)
		e.text = e.span.Of(r.text)
		switch {
		case e.addr.Type == "" || e.addr.Name == "":
			r.fail(start, "a resource has no type or no name")
		case e.addr.Mode != Managed && e.addr.Mode != Data:
			r.fail(start, `the mode of %s.%s is neither "managed" nor "data"`, e.addr.Type, e.addr.Name)
		}
		for _, o := range e.objects {
			key := o.ref.Addr.Key
			o.ref.Addr = e.addr
			o.ref.Addr.Key = key
			if !o.ownProvider {
				o.provider = e.provider
			}
		}
		r.entries = append(r.entries, e)
	}
}

func (r *reader) readResource(e *entry) {
	for key := range r.cursor.Members() {
		switch string(key.Of(r.text).FieldName()) {
		case "module":
			e.addr.Module = r.readModuleAddr()
		case "mode":
			e.addr.Mode = Mode(r.repeated(`"mode"`))
		case "type":
			e.addr.Type = r.repeated(`"type"`)
		case "name":
			r.expect(jsonspan.String, `"name"`)
			e.addr.Name = r.cursor.Value().Str()
		case "provider":
			e.provider = r.repeated(`"provider"`)
		case "instances":
			e.objects = nil
			r.expect(jsonspan.Array, `"instances"`)
			for start := range r.cursor.Elements() {
				r.expect(jsonspan.Object, "an instance")
				if err := r.readObject(e); err != nil {
					r.fail(start, "%v", err)
				}
			}
		}
	}
}

// readObject copies the relative's object where the bytes are the same, and so need neither a walk nor validation.
func (r *reader) readObject(e *entry) error {
	o := r.newObject(e)
	if known := r.expected; known != nil && r.cursor.SkipKnown(known.text) {
		*o = *known
		r.expected = known.next
		o.entry, o.origin, o.next = e, o, nil
		return nil
	}
	err := o.readInstance(r.cursor, r.text)
	if r.relative != nil {
		ref := Ref{Addr: e.addr, Deposed: o.ref.Deposed}
		ref.Addr.Key = o.ref.Addr.Key
		if earlier := r.relative.Object(ref); earlier != nil {
			r.expected = earlier.next
		}
	}
	return err
}

func (r *reader) readModuleAddr() Module {
	start := r.cursor.Offset()
	text := r.repeated(`"module"`)
	module, known := r.modulesByText[text]
	if !known && text != "" {
		addr, err := ParseAddr(text)
		if err != nil || !addr.IsModule() {
			r.fail(start, "%q is not a module address", text)
		}
		module = addr.Module
		r.modulesByText[text] = addr.Module
	}
	return module
}

// readInstance fills o from the next value of c, which walks doc.
func (o *Object) readInstance(c *jsonspan.Cursor, doc []byte) (err error) {
	o.version = 4
	o.depth = instanceDepth
	o.ref.Addr.Key = Key{}
	o.ref.Deposed = ""
	o.tainted = false
	o.ownProvider = false
	o.attributes = nil
	o.dependencies = nil
	o.localDependencies = nil
	o.marks = nil
	var flat jsonspan.Value
	start := c.Offset()
	for key := range c.Members() {
		switch value := c.Value(); string(key.Of(doc).FieldName()) {
		case "index_key":
			o.ref.Addr.Key, err = parseIndexKey(value)
		case "status":
			o.tainted = value.Str() == "tainted"
		case "deposed":
			o.ref.Deposed = value.Str()
		case "provider":
			o.ownProvider = value.Str() != ""
			if o.ownProvider {
				o.provider = value.Str()
			}
		case "attributes":
			o.attributes = value
		case "attributes_flat":
			flat = value
		case "sensitive_attributes":
			o.marks = value
		case "dependencies":
			o.dependencies = value
		case "depends_on":
			o.localDependencies = value
		}
	}
	o.flat = o.attributes.IsNull() && !flat.IsNull()
	if o.flat {
		o.attributes = flat
	}
	o.text = c.Since(start).Of(doc)
	return err
}

func parseIndexKey(value jsonspan.Value) (Key, error) {
	switch value.Kind() {
	case jsonspan.Null:
		return Key{}, nil
	case jsonspan.String:
		return StringKey(value.Str()), nil
	case jsonspan.Number:
		// Terraform reads a float and drops its fraction.
		if n, err := strconv.ParseFloat(string(value), 64); err == nil && math.Abs(n) <= 1<<53 {
			return IntKey(int(n)), nil
		}
	}
	return Key{}, errors.New(`an "index_key" is neither a string nor a number of a usable size`)
}
