<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>plugin</id>
  <formats>
    <format>zip</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/../LICENSE</source>
    </file>
  </files>
  <fileSets>
    <!-- Where Trino looks for the HDFS client when a catalog sets fs.hadoop.enabled. -->
    <fileSet>
      <directory>${project.basedir}/../hdfs/target/lib</directory>
      <outputDirectory>hdfs</outputDirectory>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <!-- With the group, because several libraries have artifacts of the same name. -->
      <outputFileNameMapping>${artifact.groupId}_${artifact.artifactId}-${artifact.version}${dashClassifier?}.${artifact.extension}</outputFileNameMapping>
      <excludes>
        <!-- The SPI packages, which a plugin always gets from the server. -->
        <exclude>io.trino:trino-spi</exclude>
        <exclude>io.airlift:slice</exclude>
        <exclude>com.fasterxml.jackson.core:jackson-annotations</exclude>
        <exclude>io.opentelemetry:opentelemetry-api</exclude>
        <exclude>io.opentelemetry:opentelemetry-api-incubator</exclude>
        <exclude>io.opentelemetry:opentelemetry-context</exclude>
        <exclude>org.locationtech.jts:jts-core</exclude>
        <!-- The GCS client's transport over gRPC, and its metrics. Trino always chooses HTTP. -->
        <exclude>io.grpc:grpc-alts</exclude>
        <exclude>io.grpc:grpc-googleapis</exclude>
        <exclude>io.grpc:grpc-grpclb</exclude>
        <exclude>io.grpc:grpc-netty-shaded</exclude>
        <exclude>io.grpc:grpc-rls</exclude>
        <exclude>io.grpc:grpc-services</exclude>
        <exclude>io.grpc:grpc-xds</exclude>
        <exclude>org.conscrypt:conscrypt-openjdk-uber</exclude>
        <exclude>com.google.cloud:google-cloud-monitoring</exclude>
        <exclude>com.google.api.grpc:proto-google-cloud-monitoring-v3</exclude>
        <exclude>com.google.cloud.opentelemetry:exporter-metrics</exclude>
        <!-- HTTP/3, which the Azure client never asks for. -->
        <exclude>io.netty:netty-codec-native-quic</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
