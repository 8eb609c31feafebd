import { Module } from '@nestjs/common';
import { Base64DecodeNode } from './base64-decode.node';
import { Base64EncodeNode } from './base64-encode.node';
import { ComputeFileHashNode } from './compute-file-hash.node';
import { ConcatNode } from './concat.node';
import { FormatStringNode } from './format-string.node';
import { HashNode } from './hash.node';
import { PlaceholderReplaceNode } from './placeholder-replace.node';
import { TransformStringNode } from './transform-string.node';

@Module({
  providers: [
    Base64DecodeNode,
    Base64EncodeNode,
    ComputeFileHashNode,
    ConcatNode,
    FormatStringNode,
    HashNode,
    PlaceholderReplaceNode,
    TransformStringNode,
  ],
})
export class TextNodesModule {}
