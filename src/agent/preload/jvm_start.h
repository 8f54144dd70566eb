/* Gives the agent to a JVM as it is created. Only here, inside its process, is it known whether the
 * JVM would start with one. */
#pragma once

/* Returns what to call in place of the JNI_CreateJavaVM in this library; or NULL, to leave it be.
 */
void *jvm_start_wrap_creator(void *library);
