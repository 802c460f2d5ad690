// kedge/server
export { type HeldVault, vaultCache, type VaultCache, type VaultCacheOptions } from "./vault-cache.js";
