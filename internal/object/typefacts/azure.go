package typefacts

import (
	"path"
	"slices"
	"strings"
)

// azureOwners manage the resource that their ID names, although the ID calls it something else.
var azureOwners = []string{
	"azapi_resource",
	"azurerm_ai_services",
	"azurerm_app_service",
	"azurerm_app_service_plan",
	"azurerm_application_insights",
	"azurerm_cosmosdb_account",
	"azurerm_firewall",
	"azurerm_function_app",
	"azurerm_function_app_flex_consumption",
	"azurerm_key_vault",
	"azurerm_kubernetes_cluster",
	"azurerm_lb",
	"azurerm_linux_function_app",
	"azurerm_linux_web_app",
	"azurerm_logic_app_standard",
	"azurerm_public_ip",
	"azurerm_redis_cache",
	"azurerm_service_plan",
	"azurerm_windows_function_app",
	"azurerm_windows_web_app",
}

// OwnsAzureID reports a type that manages the very resource that an Azure resource ID names.
// An association or a setting borrows the ID of its parent, and has a name that goes on after the parent's.
func OwnsAzureID(resourceType, id string) bool {
	if slices.Contains(azureOwners, resourceType) {
		return true
	}
	collection := strings.ToLower(path.Base(path.Dir(id)))
	name := strings.ReplaceAll(Family(resourceType), "_", "")
	plurals := []string{name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"}
	return slices.ContainsFunc(plurals, func(plural string) bool { return strings.HasSuffix(plural, collection) })
}
