package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Keeps a method out of its callers, where each probe would get a copy for the JIT to compile.
 * HotSpot 9 and later know this name in classes on the boot class path, and other JVMs ignore it.
 * The JDK does not export its own declaration.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface DontInline {}
