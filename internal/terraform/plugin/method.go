package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Method is a call that changes no infrastructure.
type Method struct {
	// name is the one in protocol 6, and oldName the one in protocol 5 if that differs.
	name, oldName string
	// diagnostics is their field in the response.
	diagnostics protowire.Number
	// Repeatable means that the answer may stand for a later one to the same request. No ephemeral value is in it.
	Repeatable bool
}

// The methods that callers tell apart.
var (
	GetSchema          = &Method{name: "GetProviderSchema", oldName: "GetSchema", diagnostics: 4}
	GetIdentitySchemas = &Method{name: "GetResourceIdentitySchemas", diagnostics: 2}
	Configure          = &Method{name: "ConfigureProvider", oldName: "Configure", diagnostics: 1}
	ReadResource       = &Method{name: "ReadResource", diagnostics: 2, Repeatable: true}
	ImportResource     = &Method{name: "ImportResourceState", diagnostics: 2, Repeatable: true}
	ReadDataSource     = &Method{name: "ReadDataSource", diagnostics: 2, Repeatable: true}
	ValidateDataSource = &Method{name: "ValidateDataResourceConfig", oldName: "ValidateDataSourceConfig", diagnostics: 1, Repeatable: true}
	MoveResource       = &Method{name: "MoveResourceState", diagnostics: 2}
	UpgradeResource    = &Method{name: "UpgradeResourceState", diagnostics: 2, Repeatable: true}
	// ListResource has a stream for its response, so only Stream can call it.
	ListResource = &Method{name: "ListResource", diagnostics: 4}
	Interrupt    = &Method{name: "StopProvider", oldName: "Stop"}
)

// methods leaves out ApplyResourceChange, InvokeAction and the calls of a state store.
var methods = []*Method{
	GetSchema, GetIdentitySchemas, Configure, ReadResource, ImportResource, ReadDataSource, ValidateDataSource, MoveResource, UpgradeResource, Interrupt,
	{name: "ValidateProviderConfig", oldName: "PrepareProviderConfig"},
	{name: "ValidateResourceConfig", oldName: "ValidateResourceTypeConfig", diagnostics: 1, Repeatable: true},
	{name: "UpgradeResourceIdentity", diagnostics: 2, Repeatable: true},
	{name: "PlanResourceChange", diagnostics: 4, Repeatable: true},
	{name: "GenerateResourceConfig"},
	{name: "GetMetadata"},
	{name: "GetFunctions"},
	{name: "CallFunction"},
	{name: "ValidateEphemeralResourceConfig"},
	{name: "OpenEphemeralResource"},
	{name: "RenewEphemeralResource"},
	{name: "CloseEphemeralResource"},
	{name: "ValidateListResourceConfig"},
	{name: "ValidateActionConfig"},
	{name: "PlanAction"},
}

func (m *Method) String() string { return m.name }

func (m *Method) path(protocol int) string {
	name := m.name
	if protocol == 5 {
		name = cmp.Or(m.oldName, name)
	}
	return fmt.Sprintf("/tfplugin%d.Provider/%s", protocol, name)
}

// MethodsByPath has each method under its name on the wire.
func MethodsByPath(protocol int) map[string]*Method {
	byPath := map[string]*Method{}
	for _, m := range methods {
		byPath[m.path(protocol)] = m
	}
	return byPath
}

// Objection is the first diagnostic of a response that is no mere warning, or nil. It may quote secrets.
func (m *Method) Objection(response Message) error {
	const severity, summary, detail, warning = 1, 2, 3, 2
	for diagnostic := range response.All(m.diagnostics) {
		if diagnostic.Number(severity) != warning {
			return errors.New(strings.TrimSuffix(fmt.Sprintf("%s: %s", diagnostic.Get(summary), diagnostic.Get(detail)), ": "))
		}
	}
	return nil
}
