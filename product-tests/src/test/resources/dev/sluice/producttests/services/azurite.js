// Azurite behind an HTTPS proxy, since Trino's client calls only https://<account>.blob.<endpoint>.
// Arguments: Azurite's main file, its port, the proxy's port, the account, its key, a PKCS12 file and its password.
const fs = require('fs');
const http = require('http');
const https = require('https');

const HOST = '127.0.0.1';
const [main, port, proxyPort, account, key, keyStore, passphrase] = process.argv.slice(2);

const front = https.createServer({pfx: fs.readFileSync(keyStore), passphrase}, (request, response) => {
  // Azurite has no Data Lake API, and without this answer of a flat account every listing is empty.
  if (request.url.includes('action=getAccessControl')) {
    response.writeHead(400, {'x-ms-error-code': 'HierarchicalNamespaceNotEnabled'}).end();
    return;
  }
  const {method, url: path, headers} = request;
  request.pipe(http
    .request({host: HOST, port, method, path, headers}, answer => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
    .on('error', () => response.destroy()));
});
http.createServer()
  .on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    front.emit('connection', socket);
  })
  .listen(proxyPort, HOST);

process.stdin.on('end', () => process.exit()).resume();
process.env.AZURITE_ACCOUNTS = `${account}:${key}`;
process.argv.splice(2, Infinity, '--blobHost', HOST, '--blobPort', port, '--disableTelemetry', '--skipApiVersionCheck',
  '--inMemoryPersistence', '--extentMemoryLimit', '512', '--silent');
require(main);
