package crosscheck

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Codes for objects that do not fit the installed provider.
var (
	UnknownType      = doctor.Register("unknown-type", "The installed provider has no such resource type.")
	UnknownAttribute = doctor.Register("unknown-attribute", "An object has attributes that its schema lacks.")
	SchemaTooNew     = doctor.Register("schema-too-new", "An object was written by a newer provider than the installed one.")
)

// SchemaSource looks up a resource type, with the errors of tfrun.CachedSchema or Runner.Schema.
type SchemaSource func(source, resourceType string) (*tfjson.Schema, error)

type typeKey struct{ provider, name string }

// typeSchema has no field set for a type that cannot be checked.
type typeSchema struct {
	source  string
	schema  *tfjson.Schema
	shape   cty.Type
	unknown bool
	// presumed means that no tool gave the schema, so that a newer one may know more attributes.
	presumed bool
}

// schemaCheck asks once for each type, and gives up on a provider at its first failure, which can take a run.
type schemaCheck struct {
	Setting
	types    map[typeKey]typeSchema
	failures map[string]error // by provider source
	decoder  decoder

	identities       map[string]tfrun.Identities // by provider source
	identityFailures map[string]error            // these stop no other check
}

func newSchemaCheck(s Setting) *schemaCheck {
	return &schemaCheck{
		Setting: s, types: map[typeKey]typeSchema{}, failures: map[string]error{}, decoder: decoder{map[string]cty.Type{}},
		identities: map[string]tfrun.Identities{}, identityFailures: map[string]error{},
	}
}

func (c *schemaCheck) run(state *statefile.State) (findings []doctor.Finding) {
	var reported statefile.Addr
	outdated := map[string][]*statefile.Object{}
	for _, o := range state.Objects() {
		key := typeKey{o.Provider(), o.Addr().Type}
		if o.Addr().Mode != statefile.Managed {
			if c.NeedSchemas {
				c.lookUp(key) // A data source is read afresh, but no plan starts without its provider.
			}
			continue
		}
		t := c.lookUp(key)
		if resource := o.Addr().Resource(); t.unknown && resource != reported {
			findings = append(findings, c.unknownType(resource))
			reported = resource
		}
		findings = append(findings, c.private(o, t.source)...)
		if t.schema == nil || t.schema.Block == nil {
			continue
		}
		findings = append(findings, c.identity(o, t.source)...)
		switch version := o.SchemaVersion(); {
		case version > t.schema.Version:
			findings = append(findings, c.tooNew(o, t.schema.Version))
		case version < t.schema.Version || o.IsFlat():
			outdated[t.source] = append(outdated[t.source], o)
		default:
			attributes := jsonspan.Value(o.Attributes())
			if c.decoder.fits(attributes, t.shape, true) {
				continue // One pass clears nearly every object.
			}
			if paths := strangers(nil, attributes, t.schema.Block); len(paths) > 0 && !t.presumed {
				findings = append(findings, c.unknownAttributes(o.Ref(), paths))
			}
			if names := c.decoder.misfits(attributes, t.shape); len(names) > 0 {
				findings = append(findings, c.wrongValues(o.Ref(), names))
			}
		}
	}
	return slices.Concat(findings, c.upgrades(outdated), c.notChecked("Types and attributes", c.failures), c.notChecked("Identities", c.identityFailures))
}

func (c *schemaCheck) lookUp(key typeKey) typeSchema {
	t, known := c.types[key]
	if known {
		return t
	}
	// Other checks report a provider address that is damaged or old.
	if address, err := provideraddr.Parse(key.provider); err == nil && !address.IsLegacy() && c.failures[address.Source()] == nil {
		t.source = address.Source()
		t.schema, err = c.Schema(t.source, key.name)
		if t.source == tfrun.BuiltinProvider && errors.Is(err, tfrun.ErrNotCached) {
			t.presumed = true
			t.schema, err = builtinSchema(key.name)
		}
		_, t.unknown = errors.AsType[*tfrun.TypeNotFoundError](err)
		if err != nil && !t.unknown {
			c.failures[address.Source()] = err
		}
		if t.schema != nil {
			t.shape = tfschema.Type(t.schema.Block)
		}
	}
	c.types[key] = t
	return t
}

func (c *schemaCheck) notChecked(what string, failures map[string]error) (findings []doctor.Finding) {
	var uncached []string
	for _, source := range slices.Sorted(maps.Keys(failures)) {
		if errors.Is(failures[source], tfrun.ErrNotCached) {
			uncached = append(uncached, source)
			continue
		}
		finding := doctor.Finding{
			Code: NotChecked, Severity: doctor.Note,
			Explanation: fmt.Sprintf("The schema of %s could not be read: %v", source, failures[source]),
			Cure:        "Run init, or name the binary with --terraform.",
		}
		if _, absent := errors.AsType[*tfrun.ProviderNotFoundError](failures[source]); absent {
			finding.Cure = "Run init, or if the state names the wrong provider: " + c.command("replace-provider", source, "SOURCE")
		}
		if c.NeedSchemas {
			finding.Severity = doctor.Warning
		}
		findings = append(findings, finding)
	}
	if len(uncached) > 0 {
		findings = append(findings, doctor.Finding{
			Code: NotChecked, Severity: doctor.Note,
			Explanation: what + " were not checked, since no schema is cached for " + termtext.Some(uncached, listed) + ".",
			Cure:        "Fetch them: " + c.command("doctor", "--schemas"),
		})
	}
	return findings
}

func (c *schemaCheck) unknownType(resource statefile.Addr) doctor.Finding {
	return doctor.Finding{
		Code: UnknownType, Severity: doctor.Error, Address: resource.String(),
		Explanation: fmt.Sprintf("The installed provider has no type %s, so every plan fails.", resource.Type),
		Cure:        "Install a version that has it, or stop managing the resource: " + c.command("rm", resource.String()),
	}
}

func (c *schemaCheck) tooNew(o *statefile.Object, installed uint64) doctor.Finding {
	version := strconv.FormatUint(installed, 10)
	return doctor.Finding{
		Code: SchemaTooNew, Severity: doctor.Error, Address: o.Ref().String(),
		Explanation: fmt.Sprintf("Its schema version is %d and the installed provider's is %d, so every plan fails.", o.SchemaVersion(), installed),
		Cure:        "Install the newer provider, restore an earlier state, or import the object again. As a last resort, repair lowers the number on request.",
		Options: []doctor.Option{{
			Name: "lower", Description: "set the schema version to " + version + ", although the provider may misread the attributes",
			Fix: doctor.Fix{Edit: func(e *statefile.Editor) error {
				return e.SetField(o.Ref(), statefile.Path{statefile.StringKey("schema_version")}, []byte(version))
			}},
		}},
	}
}

func (c *schemaCheck) wrongValues(ref statefile.Ref, names []string) doctor.Finding {
	return doctor.Finding{
		Code: doctor.WrongKind, Severity: doctor.Error, Address: ref.String(),
		Explanation: fmt.Sprintf("What is stored in %s does not fit the installed provider's schema, so Terraform cannot decode the object.", termtext.Some(names, listed)),
		Cure:        "Install the provider version that wrote it, or correct the value: " + c.command("edit", ref.Addr.String()),
	}
}

func (c *schemaCheck) unknownAttributes(ref statefile.Ref, paths []statefile.Path) doctor.Finding {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	some := termtext.Some(names, listed)
	return doctor.Finding{
		Code: UnknownAttribute, Severity: doctor.Warning, Address: ref.String(),
		Explanation: fmt.Sprintf(`The installed provider's schema has no %s. "terraform show" fails, and the next apply drops what it does not know.`, some),
		Cure:        "Install the provider version that wrote it, or have repair prune it on request.",
		Options: []doctor.Option{{
			Name: "prune", Description: "delete " + some + " from the object",
			Fix: doctor.Fix{Edit: func(e *statefile.Editor) error {
				for _, path := range paths {
					if err := e.UnsetAttribute(ref, path); err != nil {
						return err
					}
				}
				return nil
			}},
		}},
	}
}
