/* Errors from HTTP and database clients often hold the request that failed, with its credentials. */

export const REDACTED = '[redacted]';

const SECRET_FIELD =
  /^(auth|pass|pwd|jwt)$|(authorization|cookies?|credentials?|pass(word|wd|phrase)|secret|(api|access|private|secret|signing)[-_]?key|(access|api|auth|bearer|id|refresh|security|session)[-_]?token)$/i;
/** In a header or a query string, even a bare "key" or "token" is a credential. */
const SECRET_PARAMETER =
  /auth(?!enticate|or$|ority)|cookie|credential|key$|pass|secret|session|^sig$|signature|token$/i;

export function isSecretField(name: string): boolean {
  return SECRET_FIELD.test(name);
}

export function isSecretParameter(name: string): boolean {
  return isSecretField(name) || SECRET_PARAMETER.test(name);
}

const URL_USER = /(?<=:\/\/)[^\s/?#"]{1,2048}(?=@)/g;
const QUERY_PARAMETER = /(?<=[?&])([\w.-]{1,64})=[^\s&#"']+/g;
const HEADER_LINE =
  /\b(authorization"?: ?"?(?=basic |bearer |digest |token |aws4)|cookie"?: ?"?(?=[\w.-]{1,64}=)|x-api-key"?: ?"?)[^\r\n"]+/gi;

/** Each of the patterns above needs one of these, and most stacks have none. */
const MAY_QUOTE_SECRET = /[@=]|authorization|x-api-key/i;

/** Hides the credentials in any URL or header line that the text quotes. */
export function redactText(text: string): string {
  if (!MAY_QUOTE_SECRET.test(text)) return text;
  return text
    .replace(URL_USER, REDACTED)
    .replace(QUERY_PARAMETER, (whole, name: string) => (isSecretParameter(name) ? `${name}=${REDACTED}` : whole))
    .replace(HEADER_LINE, `$1${REDACTED}`);
}
