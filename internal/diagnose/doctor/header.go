package doctor

import (
	"strconv"

	"github.com/google/uuid"
	"github.com/hashicorp/go-version"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func (w *walker) state() {
	if w.cursor.Kind() != objectKind {
		return
	}
	w.version = w.formatVersion()
	r := record{shape: stateShape}
	if w.version < 4 {
		r.shape = legacyStateShape
	}
	outputs := map[string]jsonspan.Item{}
	modules := map[string]*record{}
	w.read(&r, func(name string) {
		switch name {
		case "outputs":
			w.outputs(outputs)
		case "resources":
			w.records("a resource", w.resource)
		case "modules":
			w.records("a module", func() { w.legacyModule(modules) })
		}
	})
	w.checkVersion(&r)
	w.checkSerial(&r)
	w.checkLineage(&r)
	w.checkTerraformVersion(&r)
	if w.version == 4 {
		w.checkResults(r.item("check_results"))
		w.checkResources()
		w.checkDependencies()
	}
}

// formatVersion is the stored version, or failing that the latest with this content.
func (w *walker) formatVersion() int {
	c := jsonspan.NewCursor(w.text)
	for key := range c.Members() {
		if string(w.of(key).FieldName()) != "version" {
			continue
		}
		if n, _ := strconv.Atoi(string(convert(c.Value(), numberKind))); 1 <= n && n <= 4 {
			return n
		}
	}
	if jsonspan.Value(w.text).Field("modules") != nil {
		return 3
	}
	return 4
}

func (w *walker) checkVersion(r *record) {
	stored := w.value(r, "version")
	own := "resources"
	other := "modules"
	if w.version < 4 {
		own, other = other, own
	}
	if !r.has(own) && w.of(r.span).Field(other) != nil {
		f := w.report(BadVersion, Error, r.span, "the version is %d, but the content is that of another, so Terraform takes the state for empty", w.version)
		if w.of(r.span).Field("resources").Kind() == arrayKind {
			f.safe("Set it to 4, the only version with a list of resources.", w.set(r, "version", jsonspan.Value("4")))
		}
		return
	}
	w.require(r, own)
	known := jsonspan.Value(strconv.Itoa(w.version))
	if string(stored) == string(known) {
		return
	}
	f := w.report(BadVersion, Error, w.place(r, "version"), `"version" is missing, or is not a whole number from 1 to 4`)
	switch converted := convert(stored, numberKind); {
	case string(converted) == string(known):
		f.safe("Store it as a whole number.", w.set(r, "version", known))
	case converted != nil:
	case w.version == 4 && r.has("resources"):
		f.safe("Set it to 4, the only version with a list of resources.", w.set(r, "version", known))
	case w.version < 4:
		f.choose("Say which version wrote the state.",
			option("version-3", "Terraform 0.7 to 0.11", w.set(r, "version", known)),
			option("version-1", "Terraform 0.3 to 0.6", w.set(r, "version", jsonspan.Value("1"))))
	}
}

// place is a field, or the record if it lacks the field.
func (w *walker) place(r *record, name string) jsonspan.Span {
	if r.has(name) {
		return r.item(name).Key
	}
	return r.span
}

func (w *walker) checkSerial(r *record) {
	serial := w.value(r, "serial")
	bits := 64
	if w.version < 4 {
		bits = 63
	}
	fits := func(v jsonspan.Value) bool { _, err := strconv.ParseUint(string(v), 10, bits); return err == nil }
	if fits(serial) {
		return
	}
	zero := w.set(r, "serial", jsonspan.Value("0"))
	if serial.IsNull() {
		w.report(BadSerial, Warning, w.place(r, "serial"), "the state has no serial, so any other copy counts as newer").safe("Count from 0, as Terraform does.", zero)
		return
	}
	f := w.report(BadSerial, Error, w.place(r, "serial"), "the serial must be a whole number, 0 or more, without quotes")
	if converted := convert(serial, numberKind); fits(converted) {
		f.safe("Store it as a whole number.", w.set(r, "serial", converted))
	} else {
		f.choose("Take the serial from a backup by hand, or start again from 0.", option("reset", "count from 0, so that older copies of the state look newer", zero))
	}
}

func (w *walker) checkLineage(r *record) {
	lineage := w.value(r, "lineage")
	var f *Finding
	switch {
	case lineage.Kind() != stringKind && !lineage.IsNull():
		f = w.report(BadLineage, Error, w.place(r, "lineage"), "the lineage must be a string, not %s", lineage.Kind())
	case lineage.Str() == "" && w.version == 4:
		f = w.report(BadLineage, Warning, w.place(r, "lineage"), "the state has no lineage, so Terraform lets any other state be pushed over it")
	default:
		return
	}
	if converted := convert(lineage, stringKind); converted != nil {
		f.safe("Store it as a string.", w.set(r, "lineage", converted))
	} else {
		f.safe("Give it a new lineage.", w.set(r, "lineage", jsonspan.Quote(uuid.NewString())))
	}
}

func (w *walker) checkTerraformVersion(r *record) {
	item := r.item("terraform_version")
	value := w.of(item.Value)
	if _, err := version.NewVersion(value.Str()); err != nil && !value.IsNull() && string(value) != `""` {
		w.report(BadTerraformVersion, Error, item.Key, "terraform_version must look like 1.5.7, or Terraform refuses the whole state").safe("Remove it; Terraform's next write sets it.", w.remove(item))
	}
}
