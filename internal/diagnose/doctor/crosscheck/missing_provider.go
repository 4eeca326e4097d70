package crosscheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// MissingProvider is the cause of Terraform's "Missing required provider", and of an init that looks for it in vain.
var MissingProvider = doctor.Register("missing-provider", "The state names a provider that neither the configuration nor the lock file has.")

func (s Setting) missingProviders(state *statefile.State) (findings []doctor.Finding) {
	known := tfrun.ProvidersOf(s.RootDir)
	strangers := resourcesBySource(state)
	maps.DeleteFunc(strangers, func(source string, _ []statefile.Addr) bool { return known.Find(source) != "" })
	if len(strangers) == 0 {
		return nil
	}
	sources := slices.Sorted(maps.Keys(strangers))
	config, err := tfconfig.Load(s.RootDir, tfrun.BelongsToOpenTofu(s.RootDir))
	var required []string
	if err == nil {
		required, err = config.RequiredSources()
	}
	if err != nil {
		return []doctor.Finding{providersNotChecked(termtext.Some(sources, listed), err)}
	}
	for _, source := range sources {
		isRequired := slices.ContainsFunc(required, func(other string) bool { return tfrun.SameProvider(source, other) })
		if !isRequired {
			resources := strangers[source]
			findings = append(findings, s.missingProvider(source, resources, likelySource(config, required, resources), known))
		}
	}
	return findings
}

// resourcesBySource leaves out provider addresses that are damaged or old, which other checks report.
func resourcesBySource(state *statefile.State) map[string][]statefile.Addr {
	sources := map[string]string{}
	resources := map[string][]statefile.Addr{}
	var previous statefile.Addr
	for _, o := range state.Objects() {
		source, parsed := sources[o.Provider()]
		if !parsed {
			stored, err := provideraddr.Parse(o.Provider())
			if err == nil && !stored.IsLegacy() {
				source = stored.Source()
			}
			sources[o.Provider()] = source
		}
		resource := o.Addr().Resource()
		if source != "" && resource != previous {
			resources[source] = append(resources[source], resource)
		}
		previous = resource
	}
	return resources
}

// likelySource is the provider that all the resources' blocks name, or else that their types imply. It is "" if there is no single one.
func likelySource(config *tfconfig.Config, required []string, resources []statefile.Addr) (likely string) {
	for _, resource := range resources {
		var source string
		bound, err := config.ProviderOf(resource)
		if err == nil && bound != nil {
			source = bound.Source
		} else {
			suffix := "/" + tfconfig.DefaultProvider(resource.Type).Name
			implied := slices.IndexFunc(required, func(other string) bool { return strings.HasSuffix(other, suffix) })
			if implied < 0 {
				return ""
			}
			source = required[implied]
		}
		if likely != "" && source != likely {
			return ""
		}
		likely = source
	}
	return likely
}

func (s Setting) missingProvider(source string, resources []statefile.Addr, likely string, known tfrun.KnownProviders) doctor.Finding {
	names := make([]string, len(resources))
	for i, resource := range resources {
		names[i] = resource.String()
	}
	finding := doctor.Finding{
		Code: MissingProvider, Severity: doctor.Error, Address: source,
		Explanation: "It is recorded for " + termtext.Some(names, listed) + ", and is not installed, so every plan fails.",
		Cure:        "If there is such a provider, run init. Otherwise record the right one: " + s.command("replace-provider", source, "SOURCE"),
	}
	if likely != "" {
		if locked := known.Find(likely); locked != "" {
			likely = locked
		}
		finding.Cure = "The configuration uses " + likely + " for such resources. Record that: " + s.command("replace-provider", source, likely)
	}
	if known.Initialised {
		return finding
	}
	// Init also installs what only the state names, as it must once a provider's last block is deleted.
	finding.Explanation = "It is recorded for " + termtext.Some(names, listed) + ", and init fails unless its registry has it."
	finding.Severity = doctor.Warning
	if likely == "" {
		finding.Code = NotChecked
		finding.Severity = doctor.Note
		finding.Address = ""
		finding.Explanation = "Only the state names " + source + ", and only init can tell whether that provider exists."
	}
	return finding
}
