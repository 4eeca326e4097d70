// Package azurerm keeps states in Azure Blob Storage, as Terraform's azurerm backend does.
//
// The lock is a lease on the blob, and a write is conditional on its ETag. Only a blob can be leased, so locking a
// state that does not exist creates an empty one, which counts as neither a state nor a workspace.
//
// Without a key or a SAS token, an Entra ID token is used directly if use_azuread_auth is set or there is no
// resource group. Otherwise it fetches the account's key from Resource Manager.
package azurerm
