package dev.sluice.cache.disk;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM. Each entry has a key of its own, derived from its name, so a frame's number can be its nonce. */
final class EncryptionSeal implements Seal {
    private static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;

    private final HashFunction derivation;

    EncryptionSeal(SecretKey key) {
        this.derivation = Hashing.hmacSha256(key.getEncoded());
    }

    @Override
    public String name() {
        return "aes-" + derivation.hashString("folder", US_ASCII).toString().substring(0, 16);
    }

    @Override
    public int tagBytes() {
        return TAG_BYTES;
    }

    @Override
    public Frames of(EntryName entry) throws IOException {
        try {
            return new EncryptedFrames(
                    Cipher.getInstance("AES/GCM/NoPadding"),
                    new SecretKeySpec(
                            derivation.hashString(entry.text(), US_ASCII).asBytes(), "AES"));
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private record EncryptedFrames(Cipher cipher, SecretKey key) implements Frames {
        @Override
        public Slice seal(int index, Slice frame, Slice tag) throws IOException {
            try {
                cipher.init(Cipher.ENCRYPT_MODE, key, nonce(index));
                byte[] sealed = cipher.doFinal(frame.byteArray(), frame.byteArrayOffset(), frame.length());
                tag.setBytes(0, sealed, frame.length(), TAG_BYTES);
                return wrappedBuffer(sealed, 0, frame.length());
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        }

        @Override
        public boolean open(int index, Slice frame, Slice tag) throws IOException {
            byte[] sealed = new byte[frame.length() + TAG_BYTES];
            frame.getBytes(0, sealed, 0, frame.length());
            tag.getBytes(0, sealed, frame.length(), TAG_BYTES);
            try {
                cipher.init(Cipher.DECRYPT_MODE, key, nonce(index));
                cipher.doFinal(sealed, 0, sealed.length, frame.byteArray(), frame.byteArrayOffset());
                return true;
            } catch (AEADBadTagException _) {
                return false;
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        }

        private static GCMParameterSpec nonce(int index) {
            return new GCMParameterSpec(
                    TAG_BYTES * Byte.SIZE,
                    ByteBuffer.allocate(NONCE_BYTES).putInt(index).array());
        }
    }
}
