import { messageOf } from '@rekindle/core';
import { ErrorCode } from 'nats';

/** If a dial failed because the server would not have this process, says why and what to do. */
export function explainRefusal(error: unknown): string | undefined {
  const code = String((error as { code?: unknown } | undefined)?.code);
  const detail = messageOf(error).trim();
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    return 'it does not start with TLS. Set handshake_first there, or connect without tls.handshakeFirst.';
  }
  if (code.startsWith('ERR_SSL_')) {
    return `it refused the TLS handshake (${code}). Give a certificate it trusts, as tls.certFile and tls.keyFile.`;
  }
  switch (code) {
    case ErrorCode.AuthorizationViolation:
    case ErrorCode.AuthenticationExpired:
    case ErrorCode.AccountExpired:
      return `it refused the credentials (${detail}). Give a valid token, user and password, NKey seed or .creds file.`;
    case ErrorCode.ServerOptionNotAvailable:
      return 'TLS was required, but the server does not offer it. Enable TLS there, or connect without it.';
    case ErrorCode.Tls:
      return `the TLS files cannot be used (${detail}). Check tls.caFile, tls.certFile and tls.keyFile.`;
  }
  if (/CERT|SIGNATURE|INVALID_CA/.test(code)) {
    return `its TLS certificate is not trusted (${detail}). Give its authority as tls.caFile, and use a host name it covers.`;
  }
  // The protocol has no code for this.
  if (/maximum (account active )?connections/i.test(detail)) {
    return `it takes no more connections (${detail}). Raise max_connections for the server or the account.`;
  }
  return undefined;
}
