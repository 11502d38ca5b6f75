/** The version in package.json, which an application that bundles Rekindle does not have. A test keeps them equal. */
export const RELEASE = '0.1.0';
